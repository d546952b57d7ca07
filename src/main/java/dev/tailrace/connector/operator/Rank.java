package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tailrace.connector.store.StoreKey;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.GeneratedRecordComparator;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The rows that ROW_NUMBER gives a number in a range, in each partition. That is also Top-N, deduplication and LIMIT.
 *
 * @param skipped how many of the first rows are left out
 * @param end the last number
 * @param numbered whether each row has its number behind its columns
 * @param newestFirst whether a row goes before those that it ties with
 */
public record Rank(
        RowType type,
        List<Integer> partition,
        GeneratedRecordComparator comparator,
        int skipped,
        int end,
        boolean numbered,
        boolean newestFirst,
        boolean updating,
        Duration timeToLive)
        implements Operation {
    private record Partition(TopRows rows, List<byte[]> shown) {}

    @Override
    public Evaluator open(Context context) {
        RowCodec codec = RowCodec.of(type);
        TopRows.Order order = new TopRows.Order(codec, context.compile(comparator), end, updating, newestFirst);
        return new KeyedBatch<Partition>(context.store("partitions", timeToLive), RowCodec.ofKey(type, partition)) {
            @Override
            Partition restore(StoreKey key, @Nullable Input saved) {
                TopRows rows = new TopRows(order, store, key, saved);
                return new Partition(rows, rows.first());
            }

            @Override
            int apply(Partition state, RowData row) {
                if (RowDataUtil.isAccumulateMsg(row)) {
                    return state.rows().add(row, codec.encode(row));
                }
                state.rows().remove(row, codec.encode(row));
                return 0;
            }

            @Override
            void settle(StoreKey key, Partition state, Output saved) {
                List<byte[]> now = state.rows().first();
                emitUnmatched(RowKind.DELETE, state.shown(), now);
                emitUnmatched(RowKind.INSERT, now, state.shown());
                if (!state.rows().isEmpty()) {
                    state.rows().save(saved);
                }
            }

            private void emitUnmatched(RowKind kind, List<byte[]> rows, List<byte[]> others) {
                Multiset<ByteBuffer> anywhere = HashMultiset.create();
                for (int place = skipped; place < others.size() && !numbered; place++) {
                    anywhere.add(ByteBuffer.wrap(others.get(place)));
                }
                for (int place = skipped; place < rows.size(); place++) {
                    byte[] row = rows.get(place);
                    if (!numbered && !anywhere.remove(ByteBuffer.wrap(row))) {
                        context.emit(kind, codec.decode(row));
                    } else if (numbered && !(place < others.size() && Arrays.equals(row, others.get(place)))) {
                        context.emit(kind, new JoinedRowData(codec.decode(row), GenericRowData.of(place + 1L)));
                    }
                }
            }
        };
    }
}
