package dev.tailrace.connector.hive;

import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.SingleOperatorSink;
import dev.tailrace.connector.table.TableContexts;
import dev.tailrace.problem.ErrorCode;
import java.util.Map;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.types.RowKind;

/** A {@code hive} table, as it is written. */
public final class HiveSink implements DynamicTableSink, SupportsPartitioning, SupportsOverwrite, PlanContext.Aware {
    private final HiveTable table;
    private final boolean batch;
    private PlanContext plan = PlanContext.NONE;

    private HiveSink(HiveTable table, boolean batch) {
        this.table = table;
        this.batch = batch;
    }

    public static HiveSink of(DynamicTableFactory.Context context) {
        return new HiveSink(HiveTable.checked(context), TableContexts.isBatch(context));
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        if (!requested.containsOnly(RowKind.INSERT)) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "the Hive table '%s' can only be appended to, and this query updates or deletes rows"
                            .formatted(table.id().getObjectName()),
                    "write the changes as a log: send them to a topic as debezium-json, and insert from that topic read with 'format' = 'json', as examples/hive.sql does; or use 'connector' = 'hudi'");
        }
        return ChangelogMode.insertOnly();
    }

    @Override
    public void applyOverwrite(boolean overwrite) {
        if (overwrite && !batch) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "a stream cannot overwrite a table", "write INSERT INTO, or run the script with `tailrace sql`");
        }
    }

    /** The planner adds these values to every row. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {}

    @Override
    public boolean requiresPartitionGrouping(boolean supportsGrouping) {
        return supportsGrouping;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        return new SingleOperatorSink("Write files", batch ? new StagingWriter(table) : new StreamWriter(table, plan));
    }

    @Override
    public DynamicTableSink copy() {
        HiveSink copy = new HiveSink(table, batch);
        copy.bind(plan);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return HiveTable.CONNECTOR;
    }
}
