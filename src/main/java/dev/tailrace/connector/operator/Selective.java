package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * FILTER and DISTINCT: shows an aggregator only some of a group's rows.
 *
 * @param filter the column that must be true, or -1
 * @param distinct the columns whose values count once; none if every row counts
 */
public record Selective(Aggregator inner, RowType input, int filter, List<Integer> distinct, boolean updating)
        implements Aggregator {
    @Override
    public Accumulators open(Operation.Context context, Store store) throws Exception {
        Accumulators accumulators = inner.open(context, store);
        RowCodec values = RowCodec.ofKey(input, distinct);
        return new Accumulators() {
            @Override
            public Accumulator restore(Supplier<StoreKey> key, @Nullable Input saved) throws Exception {
                return new Gate(
                        Selective.this,
                        store,
                        values,
                        key.get().child(0),
                        accumulators.restore(() -> key.get().child(1), saved));
            }

            @Override
            public void close() throws Exception {
                accumulators.close();
            }
        };
    }

    /** Each distinct value has a record below the key, with the number of its rows. */
    private record Gate(Selective call, Store store, RowCodec values, StoreKey key, Accumulator inner)
            implements Accumulator {
        @Override
        public int apply(RowData row, boolean adds) throws Exception {
            boolean passes = call.filter() < 0 || (!row.isNullAt(call.filter()) && row.getBoolean(call.filter()));
            return passes && (call.distinct().isEmpty() || isFirstOrLast(row, adds)) ? inner.apply(row, adds) : 0;
        }

        private boolean isFirstOrLast(RowData row, boolean adds) {
            StoreKey value = key.child(values.encode(row));
            byte[] saved = store.get(value);
            long before = saved == null ? 0 : new BigInteger(saved).longValue();
            long after = Math.max(0, adds ? before + 1 : before - 1);
            if (before == 0 || call.updating() || store.expires()) {
                store.set(value, after == 0 ? null : BigInteger.valueOf(after).toByteArray());
            }
            return (before == 0) != (after == 0);
        }

        @Override
        public void fill(GenericRowData result) throws Exception {
            inner.fill(result);
        }

        @Override
        public void save(Output out) throws Exception {
            inner.save(out);
        }

        @Override
        public void clear() throws Exception {
            inner.clear();
        }
    }
}
