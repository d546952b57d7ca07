package dev.tailrace.plan;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.descriptor.jdbc.JdbcDescriptor;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.ExecutionConfigOptions;

/** Whose joins, aggregates and rankings a plan uses. */
enum Operators {
    /** Ours batch by themselves, so the options that give Flink's another shape do not apply. */
    OWN(Map.of(
            "table.exec.mini-batch.enabled",
            "false",
            "table.optimizer.distinct-agg.split.enabled",
            "false",
            "table.optimizer.multi-join.enabled",
            "false",
            // The second phase of a window would drop what the first had let through.
            "table.optimizer.agg-phase-strategy",
            "ONE_PHASE")),

    /** Only for state that they have saved. */
    FLINK(Map.of());

    private final ImmutableMap<String, String> options;

    Operators(Map<String, String> options) {
        this.options = ImmutableMap.copyOf(options);
    }

    void applyTo(Configuration configuration) {
        options.forEach(configuration::setString);
        configuration.set(JdbcDescriptor.STOCK_LOOKUPS, this == FLINK);
        if (this == OWN && !configuration.contains(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)) {
            // Or one quiet partition would hold every window back.
            configuration.set(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT, Duration.ofSeconds(10));
        }
    }
}
