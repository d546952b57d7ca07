package dev.tailrace.engine;

import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.settings.Settings;
import java.util.Optional;

/** Runs plans. */
public interface Engine extends AutoCloseable {
    static Engine of(Settings settings, Plan plan) {
        StatePaths paths = StatePaths.of(settings);
        return settings.cluster()
                .<Engine>map(address -> new ClusterEngine(address, paths, plan))
                .orElseGet(() -> new EmbeddedEngine(paths, plan));
    }

    /** A job that was left running and runs this plan. Any other of this pipeline is stopped. */
    default Optional<Job> rejoin(Plan plan) {
        return Optional.empty();
    }

    /** Stops a job that was left running, or throws why that is not certain. */
    default void stopUnwatched() {}

    /** Says that a job is likely to follow, so that the engine can get ready while the servers are checked. */
    default void prepare() {}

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
