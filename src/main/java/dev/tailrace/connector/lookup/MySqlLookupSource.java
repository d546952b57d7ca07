package dev.tailrace.connector.lookup;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.table.TableContexts;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** A {@code jdbc} table, as it is read. The stock source checks its options, and makes the cache that they ask for. */
public final class MySqlLookupSource implements ScanTableSource, LookupTableSource, SupportsProjectionPushDown {
    private final DynamicTableFactory.Context table;
    private final DynamicTableSource stock;
    private RowType type;

    public MySqlLookupSource(DynamicTableFactory.Context table, DynamicTableSource stock) {
        this.table = table;
        this.stock = stock;
        this.type = (RowType) table.getPhysicalRowDataType().getLogicalType();
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        Map<String, String> options = TableContexts.options(table);
        LookupFunction function = new MySqlLookup(
                JdbcOptions.connection(options),
                requireNonNull(options.get("table-name")),
                type,
                Stream.of(context.getKeys()).map(path -> path[0]).toList(),
                TableConfigUtils.getLocalTimeZone(table.getConfiguration()));
        return ((LookupTableSource) stock).getLookupRuntimeProvider(context)
                        instanceof PartialCachingLookupProvider caching
                ? PartialCachingLookupProvider.of(function, caching.getCache())
                : LookupFunctionProvider.of(function);
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType produced) {
        type = (RowType) produced.getLogicalType();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    /** A scan is planned, and then refused with its reason. */
    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return ((ScanTableSource) stock).getScanRuntimeProvider(context);
    }

    @Override
    public DynamicTableSource copy() {
        MySqlLookupSource copy = new MySqlLookupSource(table, stock);
        copy.type = type;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return JdbcOptions.CONNECTOR;
    }
}
