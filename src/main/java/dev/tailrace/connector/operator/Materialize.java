package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.StoreKey;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns added and removed rows into a sink's inserts, updates and deletes. Of the rows that share a key, the newest is shown. A
 * key is deleted only at a checkpoint, because until then its next row may be on its way through another task.
 *
 * @param sendsOldRows whether an update begins with the row that it replaces
 * @param unique whether the query gives one row for a key
 */
public record Materialize(RowType type, List<Integer> key, boolean sendsOldRows, boolean unique, Duration timeToLive)
        implements Operation {
    private static final int BYTES_AROUND_A_ROW = 40;

    @Override
    public Evaluator open(Context context) {
        return new Keys(this, context);
    }

    private static final class Rows {
        final List<byte[]> live = new ArrayList<>(2);
        byte @Nullable [] shown;
    }

    private static final class Keys extends KeyedBatch<Rows> {
        private final Materialize spec;
        private final SinkChanges changes;
        private final RowCodec codec;

        Keys(Materialize spec, Context context) {
            super(context.store("keys", spec.timeToLive()), RowCodec.ofKey(spec.type(), spec.key()));
            this.spec = spec;
            this.codec = RowCodec.of(spec.type());
            this.changes = new SinkChanges(context, codec, spec.sendsOldRows());
        }

        /** A record has the live rows, oldest first; or else the row that is still to be deleted. */
        @Override
        Rows restore(StoreKey key, @Nullable Input saved) {
            Rows rows = new Rows();
            if (saved != null) {
                rows.live.addAll(RowCodec.readList(saved));
                rows.shown = rows.live.isEmpty() ? RowCodec.readSized(saved) : rows.live.get(rows.live.size() - 1);
            }
            return rows;
        }

        @Override
        int apply(Rows rows, RowData change) {
            byte[] row = codec.encode(change);
            if (RowDataUtil.isAccumulateMsg(change)) {
                rows.live.add(row);
                return row.length + BYTES_AROUND_A_ROW;
            }
            if (RowCodec.removeFirst(rows.live, row)) {
                return -row.length - BYTES_AROUND_A_ROW;
            }
            // The key has expired here, and the sink still has its row.
            rows.shown = rows.shown == null ? row : rows.shown;
            return 0;
        }

        @Override
        void settle(StoreKey key, Rows rows, Output saved) {
            byte[] before = rows.shown;
            if (isAtCheckpoint() && spec.unique() && store.expires() && rows.live.size() > 1) {
                // The older ones have expired further up, and will never be taken back.
                rows.live.subList(0, rows.live.size() - 1).clear();
            }
            if (!rows.live.isEmpty()) {
                changes.send(before, rows.live.get(rows.live.size() - 1));
                RowCodec.writeList(saved, rows.live);
            } else if (before != null && isAtCheckpoint()) {
                changes.send(before, null);
            } else if (before != null) {
                postpone(key);
                saved.writeVarInt(0, true);
                RowCodec.writeSized(saved, before);
            }
        }
    }
}
