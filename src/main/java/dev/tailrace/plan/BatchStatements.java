package dev.tailrace.plan;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hive.Rewrite;
import dev.tailrace.connector.view.ResultSink;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.descriptor.lake.HiveDescriptor;
import dev.tailrace.plan.operator.OptimizerCorrections;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.script.Script;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/** Plans a batch script's statements one after another, and has each run as a job of its own. */
public final class BatchStatements {
    /** What the caller does around the jobs. */
    public interface Listener {
        void declared(PlannedTable hiveTable);

        void aboutToRead(List<PlannedTable> tables);

        void aboutToWrite(PlannedTable table);

        /** A query has read a Hive table with no files, which may be a mistake in its location. */
        void foundEmpty(String location);

        /** A file with one JSON object a line. */
        void result(List<String> columns, Path rows) throws IOException;
    }

    private final Settings settings;
    private final Consumer<StreamGraph> engine;
    private final Statements statements;
    private final Path scratch;
    private final Listener listener;
    private final Script script;

    public BatchStatements(
            Settings settings, Script script, Path scratch, Listener listener, Consumer<StreamGraph> engine) {
        this.engine = engine;
        this.settings = settings;
        this.statements =
                new Statements(settings, FlinkOptions.of(settings, script.before(0), RuntimeExecutionMode.BATCH));
        this.scratch = scratch;
        this.listener = listener;
        this.script = script;
    }

    public void run() {
        for (int step = 0; step < script.steps().size(); step++) {
            if (script.steps().get(step) instanceof Sql sql) {
                statements.configure(FlinkOptions.of(settings, script.before(step), RuntimeExecutionMode.BATCH));
                statements.listings().clear();
                statements.apply(sql, operation -> run(sql, operation));
            }
        }
    }

    private void run(Sql sql, Operation operation) throws IOException {
        if (operation instanceof SinkModifyOperation insert) {
            insert(sql, statements.asPlanned(insert));
        } else if (operation instanceof QueryOperation query) {
            Path rows = Files.createTempFile(scratch, "result-", ".json");
            engine.accept(graphOf(
                    sql,
                    Sinks.into(
                            "result",
                            Map.of("connector", ResultSink.CONNECTOR, ResultSink.FILE, rows.toString()),
                            query)));
            listener.result(query.getResolvedSchema().getColumnNames(), rows);
            Files.delete(rows);
            statements.listings().empty().forEach(listener::foundEmpty);
        } else if (operation instanceof CreateTableOperation create) {
            Optional.of(statements.describe(
                            statements.tables().getCatalogManager().getTableOrError(create.getTableIdentifier()),
                            Map.of(),
                            sql))
                    .filter(table -> HiveDescriptor.tableOf(table).isPresent())
                    .ifPresent(listener::declared);
        } else if (Statements.onlyPrints(operation)) {
            statements.tables().executeInternal(operation).print();
        }
    }

    private void insert(Sql sql, SinkModifyOperation insert) throws IOException {
        PlannedTable target = statements.describe(insert.getContextResolvedTable(), insert.getDynamicOptions(), sql);
        Optional<HiveTable> hive = HiveDescriptor.tableOf(target);

        try (Rewrite rewrite = hive.isEmpty() ? null : Rewrite.begin(hive.get())) {
            // What the parser listed is from before the lock.
            statements.listings().clear();
            Set<String> replaceable = hive.filter(table -> insert.isOverwrite())
                    .map(statements.listings()::toReplace)
                    .orElse(Set.of());
            StreamGraph graph = graphOf(sql, insert);
            listener.aboutToWrite(target);
            engine.accept(graph);
            if (rewrite != null) {
                rewrite.commit(replaceable, insert.getStaticPartitions());
            }
        }
    }

    private StreamGraph graphOf(Sql sql, SinkModifyOperation insert) {
        PlannerBase planner = (PlannerBase) statements.tables().getPlanner();
        OptimizerCorrections.addToBatch(statements.tables().getConfig());
        planner.beforeTranslation();
        Seq<RelNode> roots = planner.optimize(JavaConverters.asScalaBuffer(List.of(planner.translateToRel(insert))));
        List<PlannedTable> sources = Streams.stream(
                        Traverser.forGraph(RelNode::getInputs).depthFirstPreOrder(JavaConverters.seqAsJavaList(roots)))
                .filter(CommonPhysicalTableSourceScan.class::isInstance)
                .map(scan -> statements.describe(
                        ((CommonPhysicalTableSourceScan) scan)
                                .tableSourceTable()
                                .contextResolvedTable(),
                        Map.of(),
                        sql))
                .toList();
        ProblemException.throwIfAny(Tables.read(sources).ask(Descriptor::refusals));
        listener.aboutToRead(sources);
        return statements.graphOf(planner.translateToPlan(planner.translateToExecNodeGraph(roots, false)));
    }
}
