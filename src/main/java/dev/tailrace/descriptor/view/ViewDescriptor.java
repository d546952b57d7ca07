package dev.tailrace.descriptor.view;

import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import java.util.List;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableFactory;

/** The live view behind a top-level SELECT of {@code run}. */
public final class ViewDescriptor implements Descriptor {
    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return new ViewSink(table);
    }

    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("view", table.name());
    }

    @Override
    public boolean isLiveView() {
        return true;
    }
}
