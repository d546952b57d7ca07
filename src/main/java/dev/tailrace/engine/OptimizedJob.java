package dev.tailrace.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.tailrace.connector.Directives;
import dev.tailrace.connector.Placement;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaTableSink;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.plan.metadata.FlinkRelMetadataQuery;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;
import org.apache.flink.table.planner.plan.utils.FlinkRelOptUtil;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/**
 * All inserts, optimized together. The Table API goes from here to operators in one call; this class stops in
 * between, because only the optimized tree knows which sources are read and what key each sink's input has.
 */
final class OptimizedJob {
    private final StreamPlanner planner;
    private final Statements statements;
    private final Sql firstInsert;
    private final Settings settings;
    private final Seq<RelNode> roots;
    private final List<StreamPhysicalSink> sinkNodes = new ArrayList<>();
    private final List<TableSourceTable> sourceTables = new ArrayList<>();
    private final List<TableSourceTable> lookupTables = new ArrayList<>();
    private final Optional<CopiedTable> copiedTable;

    OptimizedJob(Statements statements, List<Insert> inserts, Settings settings, Directives directives) {
        this.planner = (StreamPlanner) statements.tables().getPlanner();
        this.firstInsert = inserts.get(0).sql();
        this.statements = statements;
        this.settings = settings;
        planner.beforeTranslation();
        this.roots = planner.optimize(
                JavaConverters.asScalaBuffer(inserts.stream().map(Insert::tree).toList()));
        Set<RelNode> seen = Sets.newIdentityHashSet();
        JavaConverters.seqAsJavaList(roots).forEach(root -> collect(root, seen));
        Refusals.check(sources(), sinks());
        place(directives);
        this.copiedTable =
                sinkNodes.stream().map(this::asCopy).flatMap(Optional::stream).findFirst();
    }

    Optional<CopiedTable> copiedTable() {
        return copiedTable;
    }

    List<PlannedTable> sources() {
        return describe(sourceTables);
    }

    List<PlannedTable> lookups() {
        return describe(lookupTables);
    }

    private List<PlannedTable> describe(List<TableSourceTable> tables) {
        return tables.stream()
                .map(source -> statements.describe(source.contextResolvedTable(), Map.of(), firstInsert))
                .toList();
    }

    List<PlannedTable> sinks() {
        return sinkNodes.stream()
                .map(sink -> statements
                        .describe(sink.contextResolvedTable(), FlinkHints.getHintedOptions(sink.hints()), firstInsert)
                        .written(
                                isUpdating(sink),
                                sink.tableSink() instanceof KafkaTableSink kafka
                                        && (kafka.isKeyedChangelog()
                                                || settings.table().isPresent())))
                .toList();
    }

    /** A hash of the operators, their types and the data at both ends. */
    String fingerprint() {
        Stream<String> operators = JavaConverters.seqAsJavaList(roots).stream()
                .map(root -> FlinkRelOptUtil.toString(
                        root, SqlExplainLevel.EXPPLAN_ATTRIBUTES, false, true, true, false, false, false))
                .map(text -> text.replaceAll(", hints=\\[\\[\\[OPTIONS.*?]]]", ""));
        Stream<String> ends =
                Stream.concat(sources().stream(), sinks().stream()).map(table -> table.identity() + table.shape());
        return hash(Stream.concat(operators, ends)).toString().substring(0, 16);
    }

    List<Transformation<?>> translate() {
        ExecNodeGraph graph = planner.translateToExecNodeGraph(roots, false);
        List<Transformation<?>> outputs = planner.translateToPlan(graph);
        OperatorLabels.apply(outputs, fingerprint(), sources(), sinks());
        return outputs;
    }

    private void collect(RelNode node, Set<RelNode> seen) {
        if (!seen.add(node)) {
            return;
        }
        if (node instanceof StreamPhysicalSink sink) {
            sinkNodes.add(sink);
        } else if (node instanceof CommonPhysicalTableSourceScan scan) {
            sourceTables.add(scan.tableSourceTable());
        } else if (node instanceof CommonPhysicalLookupJoin join
                && join.temporalTable() instanceof TableSourceTable table) {
            lookupTables.add(table);
        }
        node.getInputs().forEach(input -> collect(input, seen));
    }

    private void place(Directives directives) {
        // The server counts here: two shards with the same names must not fence each other's transactions.
        Stream<String> ends = Stream.concat(sources().stream(), sinks().stream())
                .map(table -> table.identity() + table.option("hostname") + table.option("port"));
        Map<String, String> kafka = Stream.concat(sinks().stream(), sources().stream())
                .map(PlannedTable::options)
                .filter(KafkaOptions::isKafka)
                .map(KafkaOptions::clientProperties)
                .findFirst()
                .orElse(Map.of());
        Placement.Job job = new Placement.Job(
                settings.name(),
                hash(Stream.concat(Stream.of(settings.name()), ends)).asLong(),
                kafka,
                directives);
        for (int index = 0; index < sourceTables.size(); index++) {
            if (sourceTables.get(index).tableSource() instanceof Placement.Aware source) {
                source.place(new Placement(job, index));
            }
        }
        for (int index = 0; index < sinkNodes.size(); index++) {
            StreamPhysicalSink node = sinkNodes.get(index);
            if (node.tableSink() instanceof Placement.Aware sink) {
                Optional<List<Integer>> key = derivedKey(node);
                sink.place(new Placement(
                        job,
                        index,
                        key.orElse(List.of()),
                        key.filter(List::isEmpty).isPresent(),
                        isUpdating(node),
                        hasWatermarks(node)));
            }
        }
    }

    private Optional<CopiedTable> asCopy(StreamPhysicalSink node) {
        if (!(node.tableSink() instanceof KafkaTableSink sink)) {
            return Optional.empty();
        }
        return CopyFinder.sourceColumns(node)
                .flatMap(columns ->
                        sink.asCopy(columns, settings.table().map(table -> MessageFormat.named(table.format()))))
                .map(topic -> {
                    MySqlTableSource source = sourceTables.stream()
                            .map(TableSourceTable::tableSource)
                            .filter(MySqlTableSource.class::isInstance)
                            .map(MySqlTableSource.class::cast)
                            .findFirst()
                            .orElseThrow();
                    boolean onlyReader = sinkNodes.stream()
                                    .filter(CopyFinder::readsCapturedTable)
                                    .count()
                            == 1;
                    if (onlyReader) {
                        sink.mendedByRepair();
                    }
                    return new CopiedTable(topic, source.copiedTo(topic), onlyReader, source.startsWithSnapshot());
                });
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
                : !node.getInputs().isEmpty() && node.getInputs().stream().allMatch(OptimizedJob::hasWatermarks);
    }

    private static boolean isUpdating(StreamPhysicalSink sink) {
        return !ChangelogPlanUtils.inputInsertOnly(sink);
    }

    private static HashCode hash(Stream<String> parts) {
        return Hashing.sha256().hashString(parts.collect(joining("\0")), UTF_8);
    }
}
