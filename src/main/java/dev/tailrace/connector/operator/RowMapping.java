package dev.tailrace.connector.operator;

import java.io.Serializable;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.util.Collector;

/** Flink's code that makes any number of rows of one. */
public sealed interface RowMapping extends Serializable {
    Open open(Operation.Context context) throws Exception;

    /** The function is what has to be closed. */
    record Open(Function function, Call call) {}

    /** The rows that it gives are valid only while they are collected. */
    interface Call {
        void apply(RowData row, Collector<RowData> results) throws Exception;
    }

    /** A projection and a filter. */
    record Calc(GeneratedFunction<FlatMapFunction<RowData, RowData>> code) implements RowMapping {
        @Override
        public Open open(Operation.Context context) throws Exception {
            FlatMapFunction<RowData, RowData> function = context.open(code);
            return new Open(function, function::flatMap);
        }
    }

    /** A lookup join, which has no use for timers. */
    record Lookup(ProcessFunction<RowData, RowData> runner) implements RowMapping {
        @Override
        @SuppressWarnings("NullAway")
        public Open open(Operation.Context context) throws Exception {
            return new Open(context.open(runner), (row, results) -> runner.processElement(row, null, results));
        }
    }
}
