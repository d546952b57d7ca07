package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.change.Origin;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The new row, or else the old one, which the stock sink turns into a tombstone. */
final class UpsertRows implements UpdateMerger.ChangeRows {
    private static final long serialVersionUID = 1L;

    @Override
    public RowData row(@Nullable RowData before, @Nullable RowData after, @Nullable Origin origin) {
        return requireNonNullElse(after, before);
    }

    @Override
    public boolean pairsDeletes() {
        return true;
    }
}
