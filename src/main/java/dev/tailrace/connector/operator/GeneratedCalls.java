package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedAggsHandleFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Calls that Flink's generated code computes, with its types, overflow and rounding. User-defined aggregates are among them.
 *
 * @param results the types of the calls' results
 * @param places where each goes among the values of all calls
 * @param name tells this code's data views from those of the operator's other
 */
public record GeneratedCalls(
        GeneratedAggsHandleFunction code,
        RowType accumulator,
        RowType results,
        List<Integer> places,
        String name,
        Duration timeToLive)
        implements Aggregator {
    @Override
    public Accumulators open(Operation.Context context, Store store) throws Exception {
        return new Handler(this, context);
    }

    /** The generated code holds one group's state at a time. */
    private static final class Handler implements Accumulators {
        private final AggsHandleFunction function;
        private final DataViews views;
        private final RowCodec codec;
        private final RowData.FieldGetter[] results;
        private final int[] places;
        private @Nullable State current;

        Handler(GeneratedCalls calls, Operation.Context context) throws Exception {
            this.function = context.compile(calls.code());
            this.views = new DataViews(context, calls.name(), calls.timeToLive());
            this.codec = RowCodec.of(calls.accumulator());
            this.places = Ints.toArray(calls.places());
            this.results = IntStream.range(0, places.length)
                    .mapToObj(call -> RowData.createFieldGetter(
                            calls.results().getTypeAt(call).copy(true), call))
                    .toArray(RowData.FieldGetter[]::new);
            function.open(views);
        }

        @Override
        public Accumulator restore(Supplier<StoreKey> key, @Nullable Input saved) throws Exception {
            if (saved != null) {
                return new State(key, RowCodec.readSized(saved));
            }
            putAside();
            views.select(key);
            return new State(key, codec.encode(function.createAccumulators()));
        }

        @Override
        public void close() throws Exception {
            function.close();
        }

        private void putAside() throws Exception {
            if (current != null) {
                byte[] bytes = codec.encodeOver(current.bytes, function.getAccumulators());
                // The collector looks at every old object that has had a reference stored in it.
                if (bytes != current.bytes) {
                    current.bytes = bytes;
                }
                current = null;
            }
        }

        private final class State implements Accumulator {
            private final Supplier<StoreKey> key;
            private byte[] bytes;

            State(Supplier<StoreKey> key, byte[] bytes) {
                this.key = key;
                this.bytes = bytes;
            }

            @Override
            public int apply(RowData input, boolean adds) throws Exception {
                select();
                if (adds) {
                    function.accumulate(input);
                } else {
                    function.retract(input);
                }
                return 0;
            }

            @Override
            public void fill(GenericRowData values) throws Exception {
                select();
                RowData result = function.getValue();
                for (int call = 0; call < places.length; call++) {
                    values.setField(places[call], results[call].getFieldOrNull(result));
                }
            }

            @Override
            public void save(Output out) throws Exception {
                select();
                RowCodec.writeSized(out, codec.encode(function.getAccumulators()));
            }

            @Override
            public void clear() throws Exception {
                select();
                function.cleanup();
            }

            private void select() throws Exception {
                if (current != this) {
                    putAside();
                    function.setAccumulators(codec.decode(bytes));
                    current = this;
                }
                views.select(key);
            }
        }
    }
}
