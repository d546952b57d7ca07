package dev.tailrace.connector.table;

import dev.tailrace.connector.owner.Fence;
import dev.tailrace.connector.owner.Holder;
import dev.tailrace.connector.owner.Output;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the supervisor asks of one run of a plan.
 *
 * @param repairId names the repair that the run begins with, and its report; null for none
 * @param committedCheckpoint one that is known to have committed all that it holds; zero for none
 * @param rowsPerSecond the most rows to read from MySQL; zero for no limit
 * @param holder the instance that has claimed the outputs; null in a batch job, which claims none
 */
public record RunOptions(
        @Nullable String repairId,
        long committedCheckpoint,
        long rowsPerSecond,
        @Nullable Holder holder) implements Serializable {
    public static final RunOptions NONE = new RunOptions(null, 0, 0, null);

    /** Whether the source forgets its position, and publishes what differs between the table and its topic. */
    public boolean repairs() {
        return repairId != null;
    }

    /** Throws unless the output is this run's. Empty in a batch job. */
    public Optional<Fence> fence(Output output) {
        return Optional.ofNullable(holder).map(claimed -> Fence.open(claimed, output));
    }
}
