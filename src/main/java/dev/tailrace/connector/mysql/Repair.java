package dev.tailrace.connector.mysql;

import dev.tailrace.connector.Origin;
import dev.tailrace.connector.compare.Comparison;
import java.io.IOException;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A reconciliation inside the job, whose differences go out as inserts, updates and deletes. */
final class Repair implements Reconciliation.Listener {
    private volatile Comparison mended = Comparison.SAME;

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes it.
    public void differs(
            RowFormat.Copy copy,
            byte[] key,
            byte @Nullable [] published,
            byte @Nullable [] current,
            Origin origin,
            SourceOutput<RowData> output)
            throws IOException {
        Origin change = new Origin(
                origin.database(), origin.table(), false, origin.epochMillis(), origin.file(), origin.position(), null);
        Origin.setCurrent(change);
        copy.mend(key, published, current, change, output);
        mended = mended.plus(key, published != null, current != null);
    }

    Comparison result() {
        return mended;
    }
}
