package dev.tailrace.connector.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the supervisor asks of one run of a plan.
 *
 * @param repairId names the repair that the run begins with, and its report; null for none
 * @param committedCheckpoint one that is known to have committed all that it holds; zero for none
 * @param rowsPerSecond the most rows to read from MySQL; zero for no limit
 */
public record RunOptions(@Nullable String repairId, long committedCheckpoint, long rowsPerSecond)
        implements Serializable {
    public static final RunOptions NONE = new RunOptions(null, 0, 0);

    /** Whether the source forgets its position, and publishes what differs between the table and its topic. */
    public boolean repairs() {
        return repairId != null;
    }
}
