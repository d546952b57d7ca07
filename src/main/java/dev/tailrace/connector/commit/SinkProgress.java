package dev.tailrace.connector.commit;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;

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
            throw ErrorCode.TARGET_AHEAD.failure(
                    "%s holds rows that this pipeline wrote %s, and going on would write them twice"
                            .formatted(target, sealed == 0 ? "before it lost its state" : "after the saved state"),
                    "start from the newest state, or %s and %s".formatted(startOver, Fixes.START_AGAIN));
        }
        if (found < written) {
            throw ErrorCode.TARGET_BEHIND.failure(
                    "%s no longer holds what this pipeline wrote to it".formatted(target),
                    "put it back, or " + Fixes.START_AGAIN);
        }
    }
}
