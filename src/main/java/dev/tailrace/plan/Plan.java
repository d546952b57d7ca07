package dev.tailrace.plan;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.plan.identity.StateIdentity;
import dev.tailrace.problem.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * A script, planned. Making one touches no server, and one plan serves every run of a process.
 *
 * @param revision the same for two plans when a running job of one does for the other
 * @param traps warnings about the SQL
 * @param jars the user's own
 */
public record Plan(
        StateIdentity identity,
        int revision,
        Tables tables,
        List<PlannedTable> lookups,
        Optional<CopiedTable> copiedTable,
        List<Problem> traps,
        List<Path> jars,
        Configuration options,
        StreamGraph graph,
        RunOptionsSlot run) {
    public boolean capturesTable() {
        return tables.sources().stream().anyMatch(PlannedTable::isCaptured);
    }

    public Duration checkpointInterval() {
        return options.get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    }

    public void doubleCheckpointTimeout() {
        CheckpointConfig checkpoints = graph.getCheckpointConfig();
        checkpoints.setCheckpointTimeout(2 * checkpoints.getCheckpointTimeout());
        graph.createJobCheckpointingSettings();
    }

    /** The savepoint that a first start is to go on from. */
    public Optional<String> namedSavepoint() {
        return options.getOptional(StateRecoveryOptions.SAVEPOINT_PATH);
    }

    /** This plan with the job of another, which was made from the same script with names in place of secrets. */
    public Plan forCluster(Plan withSecretNames) {
        ClusterRefusals.check(withSecretNames, this);
        return new Plan(
                identity,
                withSecretNames.revision,
                tables,
                lookups,
                copiedTable,
                traps,
                jars,
                options,
                withSecretNames.graph,
                withSecretNames.run);
    }

    public JobGraph jobGraph(JobID id, Optional<SavedState> from, RunOptions runOptions) {
        JobGraph job = run.holding(runOptions, () -> graph.getJobGraph(Plan.class.getClassLoader(), id));
        job.setSavepointRestoreSettings(from.map(SavedState::restoring).orElse(SavepointRestoreSettings.none()));
        return job;
    }
}
