package dev.tailrace.connector.commit;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;

/**
 * What the state knows of a sink's batches, by their checkpoints. Zero stands for none.
 *
 * @param sealed the last that it holds or has written
 * @param written the last that is surely in the target
 */
public record SinkProgress(long sealed, long written) {
    /**
     * Stops unless the target is where this state left it.
     *
     * @param found the last batch that the target has from this sink
     * @param startOver how to make the target forget the sink
     */
    public void check(long found, String target, String startOver) {
        if (found > sealed) {
            throw ahead(
                            target,
                            sealed == 0 ? "before it lost its state" : "after the saved state",
                            "start from the newest state, or %s and %s".formatted(startOver, Fixes.START_AGAIN))
                    .toException();
        }
        if (found < written) {
            throw behind(target);
        }
    }

    /** For a pipeline that has written the target, and has no state. */
    public static Problem stateLost(String target, String fix) {
        return ahead(target, "before it lost its state", "put the state directory back, or " + fix);
    }

    public static ProblemException behind(String target) {
        return ErrorCode.TARGET_BEHIND.failure(
                "%s no longer holds what this pipeline wrote to it".formatted(target),
                "put it back, or let it catch up if it is a replica, then resume; or " + Fixes.START_AGAIN);
    }

    private static Problem ahead(String target, String when, String fix) {
        return new Problem(
                ErrorCode.TARGET_AHEAD,
                "%s holds rows that this pipeline wrote %s, and going on would write them twice, or take them back"
                        .formatted(target, when),
                fix);
    }
}
