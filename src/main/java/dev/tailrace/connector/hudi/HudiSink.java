package dev.tailrace.connector.hudi;

import com.google.common.primitives.Ints;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.commit.CheckpointedWrites;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.TableContexts;
import jakarta.ws.rs.core.Context;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** A {@code hudi} table, as it is written. */
public final class HudiSink implements DynamicTableSink, SupportsPartitioning, PlanContext.Aware {
    private static final int MOST_MEBIBYTES_PER_COMMIT = 64;

    private final DynamicTableFactory.Context context;
    private PlanContext plan = PlanContext.NONE;

    public HudiSink(DynamicTableFactory.Context context) {
        this.context = context;
        HudiTable table = HudiTable.checked(context);
        HudiOptions.require(!table.key().isEmpty(), "a 'hudi' table needs a PRIMARY KEY");
        RecordKeys unused = new RecordKeys(table.type(), table.key());
        if (!table.precombine().isEmpty()) {
            LogicalType type = table.type().getTypeAt(table.type().getFieldIndex(table.precombine()));
            HudiOptions.require(
                    type.isAnyOf(
                            LogicalTypeFamily.NUMERIC, LogicalTypeFamily.DATETIME, LogicalTypeFamily.CHARACTER_STRING),
                    "the precombine field `%s` must be a number, a time or a string".formatted(table.precombine()));
        }
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return ChangelogMode.upsert(false);
    }

    /** The planner adds these values to every row. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {}

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
        return CheckpointedWrites.into(
                new Commits(
                        HudiTable.of(
                                context.getObjectIdentifier(),
                                context.getCatalogTable(),
                                plan.input().updating()),
                        TableContexts.isBatch(context)),
                plan);
    }

    @Override
    public DynamicTableSink copy() {
        HudiSink copy = new HudiSink(context);
        copy.bind(plan);
        return copy;
    }

    @Override
    public String asSummaryString() {
        return HudiOptions.CONNECTOR;
    }

    private record Commits(HudiTable table, boolean batchJob) implements BatchTarget {
        @Override
        public RowType type() {
            return table.type();
        }

        /** With a precombine field, the last change need not be the one that counts. */
        @Override
        public List<Integer> key() {
            return table.precombine().isEmpty()
                    ? Stream.concat(table.key().stream(), table.partitionKeys().stream())
                            .distinct()
                            .map(type()::getFieldIndex)
                            .toList()
                    : List.of();
        }

        @Override
        public int groupMebibytes() {
            return Ints.constrainToRange(
                    table.options().get(HudiOptions.WRITE_MEBIBYTES).intValue(), 1, MOST_MEBIBYTES_PER_COMMIT);
        }

        @Override
        public long rowsPerSecond() {
            return table.options().get(HudiOptions.RATE_LIMIT);
        }

        @Override
        public Writer open(Sink sink) throws IOException {
            return new CommitWriter(table, sink.state().id(), batchJob, sink.run(), sink.scratch());
        }
    }
}
