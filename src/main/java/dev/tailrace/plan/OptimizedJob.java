package dev.tailrace.plan;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.kafka.KafkaTableSink;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.plan.identity.OperatorIds;
import dev.tailrace.plan.identity.StateIdentity;
import dev.tailrace.plan.identity.TranslatedNode;
import dev.tailrace.plan.identity.Version1Ids;
import dev.tailrace.plan.operator.OptimizerCorrections;
import dev.tailrace.plan.operator.OwnOperators;
import dev.tailrace.plan.time.TimeGuards;
import dev.tailrace.plan.time.UpdatableWindows;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import scala.collection.JavaConverters;

/**
 * All inserts, optimized together. The Table API goes from here to operators in one call; this class stops in
 * between, because only the optimized tree knows which sources are read and what key each sink's input has.
 */
final class OptimizedJob implements OperatorIds.Catalog {
    /** The job's operators, and which saved state they can go on from. */
    record Translation(List<Transformation<?>> outputs, StateIdentity identity) {}

    private final StreamPlanner planner;
    private final Statements statements;
    private final Sql firstInsert;
    private final Settings settings;
    private final Operators operators;
    private final OperatorIds ids;
    private final List<RelNode> roots;
    private final List<StreamPhysicalSink> sinkNodes = new ArrayList<>();
    private final List<TableSourceTable> sourceTables = new ArrayList<>();
    private final List<TableSourceTable> lookupTables = new ArrayList<>();

    OptimizedJob(Statements statements, List<Insert> inserts, Settings settings, Operators operators) {
        this.operators = operators;
        this.planner = (StreamPlanner) statements.tables().getPlanner();
        this.firstInsert = inserts.get(0).sql();
        this.statements = statements;
        this.settings = settings;
        List<RelNode> trees = inserts.stream().map(Insert::tree).toList();
        if (operators == Operators.OWN) {
            ProblemException.throwIfAny(ColumnLists.refusals(inserts, this::sink));
            OptimizerCorrections.addToStreaming(statements.tables().getConfig());
        }

        planner.beforeTranslation();
        this.ids = new OperatorIds(trees, this, statements.tables().getConfig());
        LookupScans lookups = new LookupScans();
        List<RelNode> prepared = operators == Operators.OWN
                ? trees.stream()
                        .map(tree -> lookups.keptApart(UpdatableWindows.in((Sink) tree)))
                        .toList()
                : trees;
        this.roots = JavaConverters.seqAsJavaList(planner.optimize(JavaConverters.asScalaBuffer(prepared)));
        Set<RelNode> seen = Sets.newIdentityHashSet();
        roots.forEach(root -> collect(root, seen));
        ProblemException.throwIfAny(tables().ask(Descriptor::refusals));
    }

    Tables tables() {
        return new Tables(
                sourceTables.stream().map(this::source).toList(),
                sinkNodes.stream().map(this::written).toList());
    }

    List<PlannedTable> lookups() {
        return lookupTables.stream().map(this::source).toList();
    }

    @Override
    public PlannedTable source(TableSourceTable table) {
        return statements.describe(table.contextResolvedTable(), Map.of(), firstInsert);
    }

    @Override
    public PlannedTable sink(Sink sink) {
        return statements.describe(sink.contextResolvedTable(), FlinkHints.getHintedOptions(sink.hints()), firstInsert);
    }

    /** Returns the topic that copies the captured table, if there is one. */
    Optional<CopiedTable> bind(PlanContext.Job job) {
        return Bindings.bind(
                job,
                Lists.transform(sourceTables, TableSourceTable::tableSource),
                sinkNodes,
                settings.table().map(table -> MessageFormat.named(table.format())));
    }

    PlanContext.Job context(RunOptionsSlot run) {
        Tables tables = tables();
        Map<String, String> kafka = Stream.concat(tables.sinks().stream(), tables.sources().stream())
                .flatMap(table -> table.topics().stream())
                .map(Descriptor.Topics::clientProperties)
                .findFirst()
                .orElse(Map.of());
        return new PlanContext.Job(settings.name(), Version1Ids.pipelineId(settings.name(), tables), kafka, run);
    }

    /** Only after {@link #bind}. */
    Translation translate(PlanContext.Job job) {
        OriginColumns origins = new OriginColumns(sinkNodes);
        List<RelNode> rewritten = operators == Operators.OWN
                ? withOwnOperators().stream()
                        .map(new TimeGuards(planner, job)::addTo)
                        .toList()
                : roots;
        List<RelNode> trees = rewritten.stream().map(origins::rebuild).toList();
        ExecNodeGraph graph = planner.translateToExecNodeGraph(JavaConverters.asScalaBuffer(trees), false);
        List<Transformation<?>> outputs = planner.translateToPlan(graph);

        List<TranslatedNode> nodes = TranslatedNode.of(trees, graph, planner);
        nodes.forEach(this::nameForMetrics);
        List<Transformation<?>> added = nodes.stream()
                .filter(step -> origins.wasAdded(step.node()))
                .flatMap(step -> step.operators().stream())
                .toList();
        // That format knew none of our operators, so nothing of it can be renamed for them.
        List<Transformation<?>> inVersion1 = rewritten.equals(roots) ? outputs : List.of();
        return new Translation(outputs, ids.assign(nodes, Version1Ids.of(roots, tables(), inVersion1, added)));
    }

    private List<RelNode> withOwnOperators() {
        OwnOperators own = new OwnOperators(planner);
        return roots.stream()
                .map(StreamPhysicalSink.class::cast)
                .map(sink -> {
                    PlanContext.Input input = Bindings.inputOf(sink);
                    return own.rewrite(
                            sink,
                            Optional.of(input.derivedKey()).filter(key -> input.oneRow() || !key.isEmpty()),
                            input.hasOrigin());
                })
                .toList();
    }

    private PlannedTable written(StreamPhysicalSink node) {
        PlanContext.Input input = Bindings.inputOf(node);
        return sink(node)
                .written(
                        input.updating(),
                        node.tableSink() instanceof KafkaTableSink kafka
                                && (kafka.isKeyedChangelog(input)
                                        || settings.table().isPresent()));
    }

    private void nameForMetrics(TranslatedNode step) {
        if (step.node() instanceof Sink sink) {
            step.operators().get(0).setName(OperatorNames.SINK + sink(sink).name());
        } else if (step.node() instanceof CommonPhysicalTableSourceScan scan) {
            source(scan.tableSourceTable())
                    .topics()
                    .ifPresent(topics ->
                            Lists.reverse(step.operators()).get(0).setName(OperatorNames.TOPIC + topics.label()));
        }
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
}
