package dev.tailrace.pipeline;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.engine.Job;
import java.time.Duration;
import java.util.Optional;

/** Starts the pipeline's job at the right place, or throws what stands in the way. */
interface Launcher {
    /** A started job, with what the supervisor needs to know of its plan. */
    record Launch(
            Job job,
            Optional<SavedState> from,
            String fingerprint,
            boolean capturesTable,
            Duration checkpointInterval) {}

    Launch launch();

    /** Stops a job that was left running, or throws why that is not certain. */
    void stopUnwatched();

    /** For the jobs that are launched from now on, so that work which is only slow commits in the end. */
    void doubleCheckpointTimeout();

    boolean runsOnCluster();

    /** Whether the job has a topic that copies its table. */
    boolean canRepair();

    /** Throws why the topic cannot be compared with the table, if so. It may ask Kafka. */
    void checkComparable();

    /** Whether a repair may be started unasked: it must not publish rows that the topic was never meant to have. */
    boolean repairsUnasked();
}
