package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.collect.Iterables;
import dev.tailrace.connector.store.StoreKey;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Does the work of {@link Materialize} with no copy of the result, for rows that are proven to have one key each. Between two
 * checkpoints such a key loses at most one row and gains at most one, once opposite changes have cancelled.
 *
 * @param inOrder whether a key's old row always comes before its new one, so that a new one need not wait for the checkpoint
 */
public record PairChanges(RowType type, List<Integer> key, boolean sendsOldRows, boolean inOrder) implements Operation {
    private static final int BYTES_AROUND_A_ROW = 40;

    @Override
    public Duration timeToLive() {
        return Duration.ZERO;
    }

    @Override
    public Evaluator open(Context context) {
        return new Keys(this, context);
    }

    private record Net(List<byte[]> removed, List<byte[]> added, boolean postponed) {}

    private static final class Keys extends KeyedBatch<Net> {
        private final boolean inOrder;
        private final RowCodec codec;
        private final SinkChanges changes;

        Keys(PairChanges spec, Context context) {
            super(context.store("keys", Duration.ZERO), RowCodec.ofKey(spec.type(), spec.key()));
            // Nothing waits across a checkpoint. What is there is a copy of the result, from a time with a TTL.
            store.discardSaved();
            this.inOrder = spec.inOrder();
            this.codec = RowCodec.of(spec.type());
            this.changes = new SinkChanges(context, codec, spec.sendsOldRows());
        }

        @Override
        Net restore(StoreKey key, @Nullable Input saved) {
            return new Net(RowCodec.readList(saved), RowCodec.readList(saved), saved != null);
        }

        @Override
        int apply(Net net, RowData change) {
            byte[] row = codec.encode(change);
            boolean adds = RowDataUtil.isAccumulateMsg(change);
            if (RowCodec.removeFirst(adds ? net.removed() : net.added(), row)) {
                return -row.length - BYTES_AROUND_A_ROW;
            }
            (adds ? net.added() : net.removed()).add(row);
            return row.length + BYTES_AROUND_A_ROW;
        }

        @Override
        void settle(StoreKey key, Net net, Output saved) {
            if (isAtCheckpoint() || (inOrder && !net.added().isEmpty())) {
                changes.send(
                        Iterables.getOnlyElement(net.removed(), null), Iterables.getOnlyElement(net.added(), null));
            } else if (!net.removed().isEmpty() || !net.added().isEmpty()) {
                RowCodec.writeList(saved, net.removed());
                RowCodec.writeList(saved, net.added());
                if (!net.postponed()) {
                    postpone(key);
                }
            }
        }
    }
}
