package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.change.OriginColumn;
import dev.tailrace.connector.change.RowKey;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Joins the two rows of an update, for the formats that have one message for it. An old row that no new row with
 * its key follows, as behind a WHERE, is a delete.
 */
final class UpdateMerger extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    /** Makes the row for the stock sink from one change. At least one side is there. */
    interface ChangeRows extends Serializable {
        RowData row(@Nullable RowData before, @Nullable RowData after, @Nullable Origin origin) throws IOException;

        /** Whether a delete and an insert of one key are an update. Outer joins and aggregates send some that way. */
        default boolean pairsDeletes() {
            return false;
        }
    }

    private final RowDataSerializer copier;
    private final RowKey key;
    private final ChangeRows changes;
    private final boolean hasOrigin;
    private transient @Nullable RowData held;
    private transient @Nullable OriginColumn origins;

    UpdateMerger(RowType type, boolean hasOrigin, int[] keyColumns, ChangeRows changes) {
        this.hasOrigin = hasOrigin;
        this.copier = new RowDataSerializer(hasOrigin ? OriginColumn.behind(type) : type);
        this.key = new RowKey(type, keyColumns);
        this.changes = changes;
    }

    @Override
    public void open() {
        origins = hasOrigin ? new OriginColumn() : null;
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        RowData row = element.getValue();
        if (held != null
                && (changes.pairsDeletes()
                        ? RowDataUtil.isAccumulateMsg(row)
                        : row.getRowKind() == RowKind.UPDATE_AFTER)
                && key.isSame(held, row)) {
            emit(held, row);
            held = null;
            return;
        }
        releaseHeld();
        if (RowDataUtil.isAccumulateMsg(row)) {
            emit(null, row);
        } else if (row.getRowKind() == RowKind.DELETE && !changes.pairsDeletes()) {
            emit(row, null);
        } else {
            held = copier.copy(row);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
        releaseHeld();
    }

    @Override
    public void finish() throws IOException {
        releaseHeld();
    }

    private void releaseHeld() throws IOException {
        if (held != null) {
            emit(held, null);
            held = null;
        }
    }

    private void emit(@Nullable RowData before, @Nullable RowData after) throws IOException {
        Origin origin = origins == null ? null : origins.in(requireNonNullElse(after, before));
        output.collect(new StreamRecord<>(changes.row(before, after, origin)));
    }
}
