package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.Placement;
import dev.tailrace.connector.TableContexts;
import dev.tailrace.connector.batch.CheckpointedWrites;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** A {@code jdbc} table, as it is written. */
public final class JdbcTableSink implements DynamicTableSink, Placement.Aware {
    private final DynamicTableFactory.Context table;
    private Placement placement = Placement.NONE;

    public JdbcTableSink(DynamicTableFactory.Context table) {
        this.table = table;
        // Only to have the options and the column types checked.
        FactoryUtil.discoverFactory(table.getClassLoader(), DynamicTableSinkFactory.class, JdbcOptions.CONNECTOR)
                .createDynamicTableSink(table);
    }

    @Override
    public void place(Placement placement) {
        this.placement = placement;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return table.getPrimaryKeyIndexes().length == 0 ? ChangelogMode.insertOnly() : ChangelogMode.upsert(false);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        Map<String, String> options = TableContexts.options(table);
        RowType type = (RowType) table.getPhysicalRowDataType().getLogicalType();
        Target target = new Target(
                JdbcOptions.connection(options),
                requireNonNull(options.get("table-name")),
                type,
                IntStream.of(table.getPrimaryKeyIndexes()).boxed().toList(),
                placement.job().name(),
                placement.job().kafka());
        return CheckpointedWrites.into(target, placement);
    }

    @Override
    public DynamicTableSink copy() {
        JdbcTableSink copy = new JdbcTableSink(table);
        copy.place(placement);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return JdbcOptions.CONNECTOR;
    }
}
