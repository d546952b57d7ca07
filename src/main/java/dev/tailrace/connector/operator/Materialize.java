package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Bag;
import dev.tailrace.connector.store.StoreKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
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
        private final Context context;
        private final RowCodec codec;
        private boolean atCheckpoint;

        /** The keys that have lost their last row. It is emptied before each checkpoint. */
        private @Nullable Bag emptied;

        Keys(Materialize spec, Context context) {
            super(context.store("keys", spec.timeToLive()), RowCodec.ofKey(spec.type(), spec.key()));
            this.spec = spec;
            this.context = context;
            this.codec = RowCodec.of(spec.type());
        }

        /** A record has the live rows, oldest first; or else the row that is still to be deleted. */
        @Override
        Rows restore(StoreKey key, @Nullable Input saved) {
            Rows rows = new Rows();
            if (saved != null) {
                for (int left = saved.readVarInt(true); left > 0; left--) {
                    rows.live.add(RowCodec.readSized(saved));
                }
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
            for (int place = 0; place < rows.live.size(); place++) {
                if (Arrays.equals(rows.live.get(place), row)) {
                    rows.live.remove(place);
                    return -row.length - BYTES_AROUND_A_ROW;
                }
            }
            // The key has expired here, and the sink still has its row.
            rows.shown = rows.shown == null ? row : rows.shown;
            return 0;
        }

        @Override
        void settle(StoreKey key, Rows rows, Output saved) {
            byte[] before = rows.shown;
            if (atCheckpoint && spec.unique() && store.expires() && rows.live.size() > 1) {
                // The older ones have expired further up, and will never be taken back.
                rows.live.subList(0, rows.live.size() - 1).clear();
            }
            if (!rows.live.isEmpty()) {
                show(before, rows.live.get(rows.live.size() - 1));
                saved.writeVarInt(rows.live.size(), true);
                rows.live.forEach(row -> RowCodec.writeSized(saved, row));
            } else if (before != null && atCheckpoint) {
                context.emit(RowKind.DELETE, codec.decode(before));
            } else if (before != null) {
                emptied = emptied == null ? new Bag(store, key, null) : emptied;
                emptied.add(key.bytes());
                saved.writeVarInt(0, true);
                RowCodec.writeSized(saved, before);
            }
        }

        @Override
        public void flush() throws Exception {
            atCheckpoint = true;
            settleAll();
            if (emptied != null) {
                emptied.anyMatch((bytes, offset, length) -> {
                    deleteIfEmpty(StoreKey.of(Arrays.copyOfRange(bytes, offset, offset + length)));
                    return false;
                });
                emptied.clear();
                emptied = null;
            }
            atCheckpoint = false;
        }

        private void deleteIfEmpty(StoreKey key) {
            byte[] saved = store.get(key);
            Rows rows = restore(key, saved == null ? null : new Input(saved));
            if (rows.live.isEmpty() && rows.shown != null) {
                context.emit(RowKind.DELETE, codec.decode(rows.shown));
                store.set(key, null);
            }
        }

        private void show(byte @Nullable [] before, byte[] after) {
            if (Arrays.equals(before, after)) {
                return;
            }
            if (before != null && spec.sendsOldRows()) {
                context.emit(RowKind.UPDATE_BEFORE, codec.decode(before));
            }
            context.emit(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, codec.decode(after));
        }
    }
}
