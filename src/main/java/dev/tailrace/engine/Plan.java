package dev.tailrace.engine;

import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * A script, planned. Making one touches no server.
 *
 * @param fingerprint the same for two scripts exactly when one can go on from the other's state
 * @param revision the same for two plans when a running job of one does for the other
 * @param repairs whether the job begins with a repair
 * @param traps warnings about the SQL
 */
public record Plan(
        String fingerprint,
        int revision,
        boolean repairs,
        List<PlannedTable> sources,
        List<PlannedTable> sinks,
        List<PlannedTable> lookups,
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

    /** This plan with the job of another, which was made from the same script with names in place of secrets. */
    public Plan forCluster(Plan withSecretNames) {
        ClusterRefusals.check(withSecretNames, this);
        return new Plan(
                fingerprint,
                withSecretNames.revision,
                repairs,
                sources,
                sinks,
                lookups,
                copiedTable,
                traps,
                options,
                withSecretNames.graph);
    }

    JobGraph jobGraph(JobID id, Optional<SavedState> from) {
        JobGraph job = graph.getJobGraph(Plan.class.getClassLoader(), id);
        job.setSavepointRestoreSettings(from.map(SavedState::restoring).orElse(SavepointRestoreSettings.none()));
        return job;
    }
}
