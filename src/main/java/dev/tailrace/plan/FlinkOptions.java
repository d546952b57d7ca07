package dev.tailrace.plan;

import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.state.CachedRocksDb;
import dev.tailrace.connector.state.RareCompactions;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Location;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Script;
import dev.tailrace.settings.OptionNames;
import dev.tailrace.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.jspecify.annotations.Nullable;

/** Flink's configuration: our defaults, under the settings, under the script's SETs, under what must not change. */
public final class FlinkOptions {
    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("execution.checkpointing.incremental", "true"),
            Map.entry("execution.checkpointing.timeout", "5min"),
            Map.entry("state.backend.type", "rocksdb"),
            Map.entry("state.backend.rocksdb.use-bloom-filter", "true"),
            // The upper levels are written anew every few checkpoints.
            Map.entry("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION;NO_COMPRESSION;LZ4_COMPRESSION"),
            Map.entry("state.backend.rocksdb.options-factory", RareCompactions.class.getName()),
            Map.entry("parallelism.default", "1"),
            Map.entry("pipeline.object-reuse", "true"),
            Map.entry("table.local-time-zone", "UTC"),
            Map.entry("table.optimizer.reuse-optimize-block-with-digest-enabled", "true"));

    /** A cluster of its own gives RocksDB its managed memory. */
    private static final Map<String, String> EMBEDDED = Map.of(
            "state.backend.rocksdb.memory.fixed-per-tm", "128mb", "state.backend.rocksdb.memory.managed", "false");

    private static final Map<String, String> BATCH = Map.of(
            "execution.runtime-mode",
            "BATCH",
            "restart-strategy.type",
            "none",
            // A statement can start before the last one's slot is known to be free, and a heartbeat then tells.
            "heartbeat.interval",
            "100ms",
            // These would change the job's graph after it is made.
            "table.optimizer.adaptive-broadcast-join.strategy",
            "NONE",
            "table.optimizer.skewed-join-optimization.strategy",
            "NONE");

    /** Where option keys are declared, to find the one that an environment variable means. */
    private static final List<Class<?>> CATALOGS = List.of(
            CheckpointingOptions.class,
            CoreOptions.class,
            ExecutionConfigOptions.class,
            ExecutionOptions.class,
            OptimizerConfigOptions.class,
            PipelineOptions.class,
            RocksDBConfigurableOptions.class,
            RocksDBOptions.class,
            StateBackendOptions.class,
            StateRecoveryOptions.class,
            TableConfigOptions.class,
            TaskManagerOptions.class);

    private FlinkOptions() {}

    public static Configuration of(Settings settings, Script script, RuntimeExecutionMode mode) {
        Map<String, String> base = new HashMap<>(DEFAULTS);
        if (settings.cluster().isEmpty()) {
            base.putAll(EMBEDDED);
        }
        if (!settings.flinkOptions().isEmpty()) {
            Set<String> known = knownOptions().keySet();
            settings.flinkOptions().forEach((written, value) -> {
                String key = currentKey(OptionNames.resolve(written, known));
                base.put(key, checked(key, value, mode, null));
            });
        }
        Map<String, String> options = new HashMap<>(base);
        for (Script.Step step : script.steps()) {
            if (step instanceof Script.SetOption set) {
                set.key()
                        .ifPresentOrElse(
                                key -> options.compute(
                                        currentKey(key),
                                        (current, old) -> set.value()
                                                .map(value -> checked(current, value, mode, set.location()))
                                                .orElse(base.get(current))),
                                () -> {
                                    options.clear();
                                    options.putAll(base);
                                });
            }
        }
        // The script's reader has turned Hive's dialect into Flink's.
        options.remove("table.sql-dialect");
        if (mode == RuntimeExecutionMode.BATCH) {
            options.keySet().removeIf(key -> key.matches("execution\\.(checkpointing|state-recovery)\\..*"));
            options.putIfAbsent("taskmanager.memory.managed.size", "256mb");
            options.putAll(BATCH);
        } else {
            // An interval that the user sets is kept to.
            if (options.putIfAbsent("execution.checkpointing.interval", "1s") == null) {
                options.putIfAbsent("execution.checkpointing.interval-during-backlog", "5s");
                // A checkpoint that has waited for a slow target must leave time to make that target's next batch.
                options.putIfAbsent("execution.checkpointing.min-pause", "500ms");
            }
            options.putAll(fixed(settings));
            options.replace("state.backend.type", "rocksdb", CachedRocksDb.Factory.class.getName());
        }
        return Configuration.fromMap(options);
    }

    /** Pasted scripts set these for a cluster. Here recovery is the supervisor's job, from the state directory. */
    private static Map<String, String> fixed(Settings settings) {
        StatePaths paths = StatePaths.of(settings);
        return Map.ofEntries(
                Map.entry("pipeline.name", settings.name()),
                Map.entry("restart-strategy.type", "none"),
                Map.entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
                Map.entry("execution.checkpointing.storage", "filesystem"),
                Map.entry("execution.checkpointing.dir", paths.checkpoints().toString()),
                Map.entry("execution.checkpointing.create-subdir", "false"),
                Map.entry("execution.checkpointing.num-retained", "1"),
                // A barrier that overtakes rows could fall between the halves of an update.
                Map.entry("execution.checkpointing.unaligned.enabled", "false"),
                // Only a checkpoint commits a bounded job's last rows.
                Map.entry(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key(), "true"),
                Map.entry("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION"),
                Map.entry("table.exec.uid.generation", "DISABLED"));
    }

    /** Our defaults stand under today's keys, and would hide an older spelling of the same option. */
    private static String currentKey(String key) {
        ConfigOption<?> option = knownOptions().get(key);
        return option == null ? key : option.key();
    }

    private static String checked(String key, String value, RuntimeExecutionMode mode, @Nullable Location location) {
        ErrorCode code = location == null ? ErrorCode.SETTING_INVALID : ErrorCode.SCRIPT_INVALID;
        ConfigOption<?> option = knownOptions().get(key);
        Object parsed;
        try {
            parsed = option == null
                    ? value
                    : Configuration.fromMap(Map.of(key, value)).get(option);
        } catch (IllegalArgumentException e) {
            throw new Problem(
                            code,
                            "'%s' cannot be '%s': %s".formatted(key, value, Causes.rootMessage(e)),
                            "correct the value",
                            location)
                    .toException();
        }
        String fix =
                switch (key) {
                    case "execution.runtime-mode" ->
                        parsed == mode
                                ? null
                                : "remove it, or use the other command: `tailrace run` streams, and `tailrace sql` runs batches";
                    case "table.sql-dialect" -> value.matches("(?i)default|hive") ? null : "use 'default' or 'hive'";
                    case "execution.checkpointing.interval" ->
                        ((Duration) parsed).toMillis() >= 10 && ((Duration) parsed).toMillis() <= 600_000
                                ? null
                                : "use 10 ms up to 10 min: Kafka gives up on older transactions";
                    default -> null;
                };
        if (fix != null) {
            throw new Problem(code, "'%s' cannot be '%s' here".formatted(key, value), fix, location).toException();
        }
        return value;
    }

    /** By their keys, the older spellings included. */
    private static Map<String, ConfigOption<?>> knownOptions() {
        Map<String, ConfigOption<?>> options = new HashMap<>();
        for (Class<?> catalog : CATALOGS) {
            for (ConfigOption<?> option : ConfigUtils.getAllConfigOptions(catalog)) {
                option.fallbackKeys().forEach(older -> options.putIfAbsent(older.getKey(), option));
                options.put(option.key(), option);
            }
        }
        return options;
    }
}
