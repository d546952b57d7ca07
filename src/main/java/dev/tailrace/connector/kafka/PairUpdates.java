package dev.tailrace.connector.kafka;

import dev.tailrace.connector.Origin;
import dev.tailrace.connector.RowKey;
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
final class PairUpdates extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<RowData, RowData> {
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
    private transient @Nullable RowData held;
    private transient @Nullable Origin heldOrigin;

    PairUpdates(RowType type, int[] keyColumns, ChangeRows changes) {
        this.copier = new RowDataSerializer(type);
        this.key = new RowKey(type, keyColumns);
        this.changes = changes;
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        RowData row = element.getValue();
        if (held != null
                && (changes.pairsDeletes()
                        ? RowDataUtil.isAccumulateMsg(row)
                        : row.getRowKind() == RowKind.UPDATE_AFTER)
                && key.isSame(held, row)) {
            emit(held, row, Origin.current());
            held = null;
            return;
        }
        releaseHeld();
        if (RowDataUtil.isAccumulateMsg(row)) {
            emit(null, row, Origin.current());
        } else if (row.getRowKind() == RowKind.DELETE && !changes.pairsDeletes()) {
            emit(row, null, Origin.current());
        } else {
            held = copier.copy(row);
            heldOrigin = Origin.current();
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
            emit(held, null, heldOrigin);
            held = null;
        }
    }

    private void emit(@Nullable RowData before, @Nullable RowData after, @Nullable Origin origin) throws IOException {
        output.collect(new StreamRecord<>(changes.row(before, after, origin)));
    }
}
