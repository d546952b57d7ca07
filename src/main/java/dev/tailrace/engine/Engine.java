package dev.tailrace.engine;

import dev.tailrace.connector.view.ViewRows;
import java.util.Optional;

/** Runs plans. */
public interface Engine extends AutoCloseable {
    /** Submits the job. Flink never restarts it: that is the supervisor's decision. */
    Job start(Plan plan, Optional<SavedState> from);

    /** Counts run on from job to job. Any thread may ask. */
    Readings readings();

    /** Empty until a job of this process has kept it. */
    Optional<ViewRows> view(String name);

    /** False once only a new process can help. */
    boolean isAlive();

    @Override
    void close();
}
