package dev.tailrace.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.kafka.KafkaTableSink;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.table.PlanContext;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.planner.plan.metadata.FlinkRelMetadataQuery;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;

/** Tells each source and sink what only the whole optimized job knows. */
final class Bindings {
    private Bindings() {}

    /** Returns the topic that copies the captured table, if there is one. */
    static Optional<CopiedTable> bind(
            PlanContext.Job job,
            List<DynamicTableSource> sources,
            List<StreamPhysicalSink> sinks,
            Optional<MessageFormat> tableMode) {
        for (int index = 0; index < sources.size(); index++) {
            if (sources.get(index) instanceof PlanContext.Aware source) {
                source.bind(new PlanContext(job, index, PlanContext.Input.NONE, false));
            }
        }
        boolean onlyReader =
                sinks.stream().filter(CopyFinder::readsCapturedTable).count() == 1;
        Optional<TopicCopy> copy = Optional.empty();
        for (int index = 0; index < sinks.size(); index++) {
            StreamPhysicalSink node = sinks.get(index);
            PlanContext.Input input = inputOf(node);
            Optional<TopicCopy> own = copy.isEmpty() && node.tableSink() instanceof KafkaTableSink kafka
                    ? CopyFinder.sourceColumns(node).flatMap(columns -> kafka.asCopy(input, columns, tableMode))
                    : Optional.empty();
            copy = copy.or(() -> own);
            if (node.tableSink() instanceof PlanContext.Aware sink) {
                sink.bind(new PlanContext(job, index, input, own.isPresent() && onlyReader));
            }
        }
        return copy.map(topic -> {
            MySqlTableSource source =
                    Iterables.filter(sources, MySqlTableSource.class).iterator().next();
            return new CopiedTable(topic, source.copiedTo(topic), onlyReader, source.startsWithSnapshot());
        });
    }

    static PlanContext.Input inputOf(StreamPhysicalSink sink) {
        Optional<List<Integer>> key = derivedKey(sink);
        return new PlanContext.Input(
                key.orElse(List.of()),
                key.filter(List::isEmpty).isPresent(),
                !ChangelogPlanUtils.inputInsertOnly(sink),
                hasWatermarks(sink),
                OriginColumns.reaches(sink),
                ColumnLists.of(sink));
    }

    private static Optional<List<Integer>> derivedKey(StreamPhysicalSink sink) {
        Set<ImmutableBitSet> keys = FlinkRelMetadataQuery.reuseOrCreate(
                        sink.getCluster().getMetadataQuery())
                .getUpsertKeys(sink.getInput());
        return requireNonNullElse(keys, Set.<ImmutableBitSet>of()).stream()
                .min(Comparator.comparingInt(ImmutableBitSet::cardinality).thenComparing(Comparator.naturalOrder()))
                .map(key -> List.copyOf(key.asList()));
    }

    private static boolean hasWatermarks(RelNode node) {
        return node instanceof CommonPhysicalTableSourceScan scan
                ? !scan.tableSourceTable()
                        .contextResolvedTable()
                        .getResolvedSchema()
                        .getWatermarkSpecs()
                        .isEmpty()
                : !node.getInputs().isEmpty() && node.getInputs().stream().allMatch(Bindings::hasWatermarks);
    }
}
