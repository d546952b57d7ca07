package dev.tailrace.pipeline;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.io.SecretNames;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.engine.cluster.ClusterNote;
import dev.tailrace.plan.Plan;
import dev.tailrace.plan.Planner;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import dev.tailrace.script.Script;
import dev.tailrace.script.ScriptFile;
import dev.tailrace.script.ScriptReader;
import dev.tailrace.script.TableModeScript;
import dev.tailrace.settings.Environment;
import dev.tailrace.settings.OptionNames;
import dev.tailrace.settings.Settings;
import dev.tailrace.settings.SettingsReader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a pipeline is to run: a user's script, or the one that table mode generates. */
public final class Definition {
    private final Secrets secrets;
    private final Settings settings;
    private final Plan plan;

    private record Source(Settings settings, Script script) {
        static Source read(Environment environment, Optional<Path> scriptFile, Secrets secrets) {
            Settings settings = SettingsReader.read(environment, scriptFile, secrets);
            return new Source(
                    settings,
                    scriptFile
                            .map(file -> ScriptReader.read(ScriptFile.read(file), environment, secrets))
                            .orElseGet(() -> tableMode(settings.table().orElseThrow())));
        }

        Plan plan() {
            return new Planner(settings).plan(script);
        }
    }

    private Definition(Settings settings, Plan plan, Secrets secrets) {
        this.settings = settings;
        this.plan = plan;
        this.secrets = secrets;
    }

    /** Reads the settings and plans the script, so that whatever is wrong with either shows before anything starts. */
    public static Definition load(Environment environment, Optional<Path> scriptFile) {
        Secrets secrets = new Secrets();
        try {
            Source source = Source.read(environment, scriptFile, secrets);
            Plan plan = source.plan();
            if (source.settings().cluster().isPresent()) {
                // A cluster is sent no secrets.
                plan = plan.forCluster(
                        Source.read(environment.withSecretsAs(SecretNames::reference), scriptFile, new Secrets())
                                .plan());
            }
            return new Definition(source.settings(), plan, secrets);
        } catch (ProblemException e) {
            throw secrets.mask(e);
        }
    }

    private static Script tableMode(Settings.Table table) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", CaptureOptions.CONNECTOR);
        options.put("database-name", table.database());
        options.put("table-name", table.table());
        options.put(CaptureOptions.MESSAGES, table.format());
        table.sourceOptions()
                .forEach((key, value) -> options.put(OptionNames.resolve(key, CaptureOptions.keys()), value));
        return TableModeScript.generate(table, options);
    }

    public Settings settings() {
        return settings;
    }

    public Plan plan() {
        return plan;
    }

    public Path workDirectory() {
        return paths().work();
    }

    public List<String> sinkNames() {
        return plan.tables().sinks().stream().map(PlannedTable::name).toList();
    }

    /** The topics that unusable records and rows would go to, as far as the script names them. */
    public List<String> rejectedTopics() {
        return Stream.concat(
                        topicsOfSources().flatMap(topics -> topics.names().stream()),
                        Stream.of(settings().name()))
                .map(RejectedRecords::topicFor)
                .toList();
    }

    List<String> viewNames() {
        return plan.tables().sinks().stream()
                .filter(sink -> sink.descriptor().isLiveView())
                .map(PlannedTable::name)
                .toList();
    }

    public List<String> topicsRead() {
        return topicsOfSources().map(Descriptor.Topics::label).toList();
    }

    /** As their metrics are labelled. */
    List<String> inputsWithWatermarks() {
        return plan.tables().sources().stream()
                .filter(PlannedTable::hasWatermark)
                .map(table -> table.topics().map(Descriptor.Topics::label).orElse(table.name()))
                .toList();
    }

    private Stream<Descriptor.Topics> topicsOfSources() {
        return plan.tables().sources().stream().flatMap(table -> table.topics().stream());
    }

    /** Also a paused service says at once when its script no longer fits. Returns the state that it does fit, if any. */
    public Optional<SavedState> checkSavedState() {
        boolean unwatched = ClusterNote.jobMayBeRunning(paths(), settings().cluster());
        // A job that has finished meanwhile leaves no checkpoint, and only its cluster knows.
        return unwatched && SavedState.newest(paths()).isEmpty() ? Optional.empty() : StartingPoint.find(paths(), plan);
    }

    public StatePaths paths() {
        return StatePaths.of(settings());
    }

    Secrets secrets() {
        return secrets;
    }
}
