package dev.tailrace.engine;

import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * A script, planned. Making one touches no server.
 *
 * @param fingerprint the same for two scripts exactly when one can go on from the other's state
 * @param traps warnings about the SQL
 */
public record Plan(
        String fingerprint,
        List<PlannedTable> sources,
        List<PlannedTable> sinks,
        Optional<CopiedTable> copiedTable,
        List<Problem> traps,
        Configuration options,
        StreamGraph graph) {
    public boolean capturesTable() {
        return sources.stream().anyMatch(PlannedTable::isCaptured);
    }

    public Duration checkpointInterval() {
        return options.get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    }
}
