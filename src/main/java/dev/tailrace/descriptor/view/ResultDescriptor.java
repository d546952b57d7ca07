package dev.tailrace.descriptor.view;

import dev.tailrace.connector.view.ResultSink;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import java.util.List;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableFactory;

/** The file behind a SELECT of {@code sql}. */
public final class ResultDescriptor implements Descriptor {
    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return new ResultSink(table);
    }

    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("result");
    }
}
