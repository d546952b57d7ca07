package dev.tailrace.connector.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Flink's generated code for a projection and a filter. */
final class RowFunction {
    private final FlatMapFunction<RowData, RowData> function;
    private final List<RowData> result = new ArrayList<>(1);
    private final Collector<RowData> collector = new ListCollector<>(result);

    RowFunction(Operation.Context context, GeneratedFunction<FlatMapFunction<RowData, RowData>> code) throws Exception {
        function = context.open(code);
    }

    /** Null if the filter drops it. */
    @Nullable
    RowData apply(RowData row) throws Exception {
        result.clear();
        function.flatMap(row, collector);
        return result.isEmpty() ? null : result.get(0);
    }

    void close() throws Exception {
        FunctionUtils.closeFunction(function);
    }
}
