package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.commit.CheckpointedWrites;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.TableContexts;
import jakarta.ws.rs.core.Context;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** A {@code jdbc} table, as it is written. */
public final class JdbcTableSink implements DynamicTableSink, PlanContext.Aware {
    private final DynamicTableFactory.Context table;
    private PlanContext plan = PlanContext.NONE;

    public JdbcTableSink(DynamicTableFactory.Context table) {
        this.table = table;
        // Only to have the options and the column types checked.
        FactoryUtil.discoverFactory(table.getClassLoader(), DynamicTableSinkFactory.class, JdbcOptions.CONNECTOR)
                .createDynamicTableSink(table);
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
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
                plan.input().named().isEmpty()
                        ? IntStream.range(0, type.getFieldCount()).boxed().toList()
                        : plan.input().named(),
                plan.job().name(),
                plan.job().kafka());
        return CheckpointedWrites.into(target, plan);
    }

    @Override
    public DynamicTableSink copy() {
        JdbcTableSink copy = new JdbcTableSink(table);
        copy.bind(plan);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return JdbcOptions.CONNECTOR;
    }
}
