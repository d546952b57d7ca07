package dev.tailrace.engine;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.plan.Plan;
import java.util.Optional;

/** Runs plans. */
public interface Engine extends AutoCloseable {

    /** A job that was left running and runs this plan in this way. Any other of this pipeline is stopped. */
    default Optional<Job> rejoin(Plan plan, RunOptions options) {
        return Optional.empty();
    }

    /** Stops a job that was left running, or throws why that is not certain. */
    default void stopUnwatched() {}

    /** Says that a job is likely to follow, so that the engine can get ready while the servers are checked. */
    default void prepare() {}

    /** Submits the job. Flink never restarts it: that is the supervisor's decision. */
    Job start(Plan plan, Optional<SavedState> from, RunOptions options);

    /** Counts run on from job to job. Any thread may ask. */
    Readings readings();

    /** Empty until a job of this process has kept it. */
    Optional<ViewRows> view(String name);

    /** False once only a new process can help. */
    boolean isAlive();

    @Override
    void close();
}
