package dev.tailrace.pipeline;

import dev.tailrace.problem.Problem;
import org.jspecify.annotations.Nullable;

/** What the supervisor last saw. It is replaced whole, so other threads always read a consistent one. */
record Observed(
        State state,
        @Nullable Problem problem,
        Status.@Nullable Checkpoint checkpoint,
        Progress progress,
        long restarts) {
    Observed in(State next, @Nullable Problem cause) {
        return new Observed(next, cause, checkpoint, progress, restarts);
    }

    Observed with(Status.Checkpoint newest) {
        return new Observed(state, problem, newest, progress, restarts);
    }

    Observed with(Progress newest) {
        return new Observed(state, problem, checkpoint, newest, restarts);
    }

    Observed restarted() {
        return new Observed(state, problem, checkpoint, progress, restarts + 1);
    }
}
