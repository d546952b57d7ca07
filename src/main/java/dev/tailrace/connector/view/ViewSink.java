package dev.tailrace.connector.view;

import com.google.common.primitives.Ints;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.SingleOperatorSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;

/** The sink behind a top-level SELECT. */
public final class ViewSink implements DynamicTableSink, PlanContext.Aware {
    public static final String CONNECTOR = "live-view";

    private final DynamicTableFactory.Context table;
    private PlanContext plan = PlanContext.NONE;

    public ViewSink(DynamicTableFactory.Context table) {
        this.table = table;
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return ChangelogMode.all();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        RowType type = (RowType) table.getPhysicalRowDataType().getLogicalType();
        return new SingleOperatorSink(
                "Keep view",
                new ViewOperator(
                        table.getObjectIdentifier().getObjectName(),
                        type,
                        Ints.toArray(plan.input().derivedKey()),
                        plan.input().oneRow()));
    }

    @Override
    public DynamicTableSink copy() {
        ViewSink copy = new ViewSink(table);
        copy.bind(plan);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return CONNECTOR;
    }
}
