package dev.tailrace.engine;

import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** One run of a plan. */
public interface Job {
    /** Why the job is over. */
    sealed interface End permits Finished, Failed {}

    record Finished() implements End {}

    record Failed(Problem problem) implements End {}

    /** Empty while the job runs. */
    Optional<End> end();

    /** The newest checkpoint that this run completed. */
    OptionalLong lastCheckpointId();

    /** Asks for a checkpoint ahead of the schedule. Nothing happens while one is under way or tasks are starting. */
    void requestCheckpoint();

    /**
     * Stops reading, saves the state, commits everything read, and ends. A job that cannot do that within the
     * timeout is cancelled.
     *
     * @return whether everything was committed
     */
    boolean stop(Duration timeout);

    /** Ends the job at its last checkpoint. */
    void cancel();

    /** Completes with its location. */
    CompletableFuture<String> savepoint();
}
