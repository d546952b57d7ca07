package dev.tailrace.connector.table;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Hands a table to a stock connector under other options than the user wrote. */
public final class TableContexts {
    private TableContexts() {}

    public static Map<String, String> options(DynamicTableFactory.Context context) {
        return new HashMap<>(context.getCatalogTable().getOptions());
    }

    public static DynamicTableFactory.Context withOptions(
            DynamicTableFactory.Context context, Map<String, String> options) {
        return withTable(context, context.getCatalogTable().copy(options));
    }

    public static DynamicTableFactory.Context withTable(
            DynamicTableFactory.Context context, ResolvedCatalogTable table) {
        return new FactoryUtil.DefaultDynamicTableContext(
                context.getObjectIdentifier(),
                table,
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }

    public static boolean isBatch(DynamicTableFactory.Context context) {
        return context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    }
}
