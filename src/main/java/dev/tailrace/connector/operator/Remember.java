package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import jakarta.ws.rs.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A step that is not deterministic, such as a lookup, or a projection with NOW(). It is computed once, when a row is added, and
 * the row is taken back with that outcome. The outcomes of equal rows form a stack.
 */
public record Remember(RowType input, RowType output, RowMapping mapping, Duration timeToLive) implements Operation {
    @Override
    public Evaluator open(Context context) throws Exception {
        return new Outcomes(this, context);
    }

    /** A row's record is the top of its stack: the number of records below it, and the rows that it gave. */
    private static final class Outcomes implements Evaluator, Collector<RowData> {
        private final Context context;
        private final Store store;
        private final RowCodec keys;
        private final RowCodec results;
        private final RowMapping.Open mapping;
        private final Output out = new Output(64, -1);
        private final List<byte[]> given = new ArrayList<>();

        Outcomes(Remember spec, Context context) throws Exception {
            this.context = context;
            this.store = context.store("outcomes", spec.timeToLive());
            this.keys = RowCodec.ofKey(
                    spec.input(),
                    IntStream.range(0, spec.input().getFieldCount()).boxed().toList());
            this.results = RowCodec.of(spec.output());
            this.mapping = spec.mapping().open(context);
        }

        @Override
        public void accept(int side, RowData row) throws Exception {
            StoreKey key = keys.key(row);
            byte[] top = store.get(key);
            if (RowDataUtil.isAccumulateMsg(row)) {
                emit(row.getRowKind(), push(key, top, row));
            } else if (top != null) {
                emit(row.getRowKind(), pop(key, new Input(top)));
            } else {
                context.countExpired();
            }
        }

        @Override
        public void collect(RowData result) {
            given.add(results.encode(result));
        }

        @Override
        public void close() {
            try {
                FunctionUtils.closeFunction(mapping.function());
            } catch (Exception e) {
                ExceptionUtils.rethrow(e);
            }
        }

        private List<byte[]> push(StoreKey key, byte @Nullable [] top, RowData row) throws Exception {
            long below = top == null ? 0 : new Input(top).readVarLong(true) + 1;
            if (top != null) {
                store.set(key.child(below), top);
            }
            given.clear();
            mapping.call().apply(row, this);
            out.reset();
            out.writeVarLong(below, true);
            RowCodec.writeList(out, given);
            store.set(key, out.toBytes());
            return given;
        }

        private List<byte[]> pop(StoreKey key, Input top) {
            store.set(key, store.replace(key.child(top.readVarLong(true)), null));
            return RowCodec.readList(top);
        }

        private void emit(RowKind kind, List<byte[]> rows) {
            rows.forEach(row -> context.emit(kind, results.decode(row)));
        }
    }
}
