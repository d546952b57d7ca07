package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.StoreKey;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY and DISTINCT. With no key there is always one row, also for no input.
 *
 * @param values the types of the calls' results
 * @param consumer the projection that takes the result of an aggregate with no key, if there is one
 */
public record Aggregate(
        RowType input,
        List<Integer> key,
        List<Aggregator> aggregators,
        RowType values,
        @Nullable RowMapping consumer,
        Duration timeToLive)
        implements Operation {
    private static final int BYTES_AROUND_AN_ACCUMULATOR = 100;

    @Override
    public Evaluator open(Context context) throws Exception {
        return new Groups(this, context);
    }

    private static final class Group {
        final StoreKey key;
        final Aggregator.Accumulator[] accumulators;
        long rows;

        /** The values that were last given. They are kept, so that exactly they are taken back. */
        byte @Nullable [] shown;

        boolean counted;

        Group(StoreKey key, int accumulators) {
            this.key = key;
            this.accumulators = new Aggregator.Accumulator[accumulators];
        }
    }

    private static final class Groups extends KeyedBatch<Group> {
        private final Aggregate spec;
        private final Context context;
        private final RowCodec keys;
        private final RowCodec values;
        private final List<Aggregator.Accumulators> aggregators = new ArrayList<>();
        private final JoinedRowData result = new JoinedRowData();
        private boolean flushedOnce;

        Groups(Aggregate spec, Context context) throws Exception {
            super(context.store("groups", spec.timeToLive()), RowCodec.ofKey(spec.input(), spec.key()));
            this.spec = spec;
            this.context = context;
            this.keys = RowCodec.ofKey(spec.input(), spec.key());
            this.values = RowCodec.of(spec.values());
            for (Aggregator aggregator : spec.aggregators()) {
                aggregators.add(aggregator.open(context, store));
            }
        }

        /** A group that stays in the batch gives one change for all of its rows. */
        @Override
        boolean gainsFromLargeBatches() {
            return true;
        }

        @Override
        Group restore(StoreKey key, @Nullable Input saved) throws Exception {
            Group group = new Group(key, aggregators.size());
            if (saved != null) {
                group.rows = saved.readVarLong(true);
                group.shown = RowCodec.readSized(saved);
            }
            restoreAccumulators(group, saved);
            return group;
        }

        @Override
        int apply(Group group, RowData row) throws Exception {
            boolean adds = RowDataUtil.isAccumulateMsg(row);
            // The row was added before the input's start, or its group has expired.
            if (!adds && group.rows == 0) {
                context.countExpired();
                return 0;
            }
            int gained = group.counted ? 0 : BYTES_AROUND_AN_ACCUMULATOR * group.accumulators.length;
            group.counted = true;
            for (Aggregator.Accumulator accumulator : group.accumulators) {
                gained += accumulator.apply(row, adds);
            }
            group.rows += adds ? 1 : -1;
            if (group.rows == 0) {
                for (Aggregator.Accumulator accumulator : group.accumulators) {
                    accumulator.clear();
                }
                restoreAccumulators(group, null);
            }
            return gained;
        }

        @Override
        void settle(StoreKey key, Group group, Output saved) throws Exception {
            byte[] before = group.shown;
            byte[] after = valuesOf(group);
            if (!Arrays.equals(before, after)) {
                RowData columns = keys.decode(key.bytes());
                if (before != null) {
                    context.emit(
                            after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE,
                            result.replace(columns, values.decode(before)));
                }
                if (after != null) {
                    context.emit(
                            before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER,
                            result.replace(columns, values.decode(after)));
                }
            }
            if (after != null) {
                saved.writeVarLong(group.rows, true);
                RowCodec.writeSized(saved, after);
                for (Aggregator.Accumulator accumulator : group.accumulators) {
                    accumulator.save(saved);
                }
            }
        }

        @Override
        public void flush() throws Exception {
            if (spec.key().isEmpty() && !flushedOnce) {
                Group unused = stateOf(StoreKey.of(new byte[0]));
            }
            flushedOnce = true;
            super.flush();
        }

        @Override
        public void close() throws Exception {
            for (Aggregator.Accumulators aggregator : aggregators) {
                aggregator.close();
            }
        }

        private void restoreAccumulators(Group group, @Nullable Input saved) throws Exception {
            for (int place = 0; place < aggregators.size(); place++) {
                int number = place;
                group.accumulators[place] = aggregators.get(place).restore(() -> group.key.child(number), saved);
            }
        }

        /** Null if the group has no result. */
        private byte @Nullable [] valuesOf(Group group) throws Exception {
            if (group.rows == 0 && !spec.key().isEmpty()) {
                return null;
            }
            GenericRowData row = new GenericRowData(spec.values().getFieldCount());
            for (Aggregator.Accumulator accumulator : group.accumulators) {
                accumulator.fill(row);
            }
            return group.rows > 0 || canBeConsumed(row) ? values.encode(row) : null;
        }

        /** A share such as {@code COUNT(x) / COUNT(*)} has no value for no rows, which must not stop a job that awaits them. */
        private boolean canBeConsumed(RowData row) throws Exception {
            if (spec.consumer() == null) {
                return true;
            }
            RowMapping.Open consumer = spec.consumer().open(context);
            try {
                consumer.call().apply(row, new ListCollector<>(new ArrayList<>()));
                return true;
            } catch (ArithmeticException e) {
                return false;
            } finally {
                FunctionUtils.closeFunction(consumer.function());
            }
        }
    }
}
