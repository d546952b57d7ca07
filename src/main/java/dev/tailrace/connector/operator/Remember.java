package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import dev.tailrace.connector.store.StoreKey;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A projection or filter that is not deterministic, such as one with NOW(). It is computed once, when a row is added, and the
 * row is taken back with that outcome. The outcomes of equal rows form a stack.
 */
public record Remember(
        RowType input, RowType output, GeneratedFunction<FlatMapFunction<RowData, RowData>> code, Duration timeToLive)
        implements Operation {
    @Override
    public Evaluator open(Context context) throws Exception {
        Store store = context.store("outcomes", timeToLive);
        RowCodec keys = RowCodec.ofKey(
                input, IntStream.range(0, input.getFieldCount()).boxed().toList());
        RowCodec outcomes = RowCodec.of(output);
        RowFunction function = new RowFunction(context, code);
        Output out = new Output(64, -1);
        return new Evaluator() {
            /** A row's record is the top of its stack: the number of records below it, and the outcome if there is one. */
            @Override
            public void accept(int side, RowData row) throws Exception {
                StoreKey key = keys.key(row);
                byte[] top = store.get(key);
                if (RowDataUtil.isAccumulateMsg(row)) {
                    push(key, top, row);
                } else if (top != null) {
                    pop(key, new Input(top), row.getRowKind());
                }
            }

            private void push(StoreKey key, byte @Nullable [] top, RowData row) throws Exception {
                long below = top == null ? 0 : new Input(top).readVarLong(true) + 1;
                if (top != null) {
                    store.set(key.child(below), top);
                }
                RowData outcome = function.apply(row);
                out.reset();
                out.writeVarLong(below, true);
                out.writeBoolean(outcome != null);
                if (outcome != null) {
                    RowCodec.writeSized(out, outcomes.encode(outcome));
                    context.emit(row.getRowKind(), outcome);
                }
                store.set(key, out.toBytes());
            }

            private void pop(StoreKey key, Input top, RowKind kind) {
                StoreKey below = key.child(top.readVarLong(true));
                store.set(key, store.get(below));
                store.set(below, null);
                if (top.readBoolean()) {
                    context.emit(kind, outcomes.decode(RowCodec.readSized(top)));
                }
            }

            @Override
            public void close() throws Exception {
                function.close();
            }
        };
    }
}
