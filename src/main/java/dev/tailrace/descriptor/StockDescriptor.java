package dev.tailrace.descriptor;

import java.util.List;

/** Any other connector that Flink finds, such as {@code datagen} or {@code filesystem}. */
public final class StockDescriptor implements Descriptor {
    @Override
    public List<String> identity(PlannedTable table) {
        return List.of(table.connector(), table.id().asSummaryString(), table.option("path"));
    }

    @Override
    public List<String> encodingOptions() {
        return List.of("format");
    }

    @Override
    public boolean needsLakeJars() {
        return true;
    }
}
