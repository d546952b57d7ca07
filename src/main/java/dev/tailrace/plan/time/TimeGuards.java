package dev.tailrace.plan.time;

import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.time.CaptureWatermarks;
import dev.tailrace.connector.time.LateRows;
import dev.tailrace.connector.time.Lateness;
import dev.tailrace.plan.operator.ChainedNode;
import java.time.ZoneId;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.WatermarkGeneratorCodeGenerator;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalUnion;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGenerator;
import org.apache.flink.table.runtime.operators.misc.DropUpdateBeforeFunction;
import scala.Option;

/** Puts {@link LateRows} before each of Flink's operators on event time, and {@link CaptureWatermarks} in place of the assigner that feeds it. */
public final class TimeGuards {
    private final PlannerBase planner;
    private final PlanContext.Job job;
    private final IdentityHashMap<RelNode, RelNode> guarded = new IdentityHashMap<>();
    private final IdentityHashMap<RelNode, RelNode> held = new IdentityHashMap<>();

    public TimeGuards(PlannerBase planner, PlanContext.Job job) {
        this.planner = planner;
        this.job = job;
    }

    /** Nodes that sinks share stay shared. */
    public RelNode addTo(RelNode node) {
        RelNode known = guarded.get(node);
        if (known == null) {
            ZoneId zone = TableConfigUtils.getLocalTimeZone(planner.getTableConfig());
            List<RelNode> inputs = node.getInputs().stream().map(this::addTo).toList();
            known = on(
                    node,
                    IntStream.range(0, inputs.size())
                            .mapToObj(place -> LatenessRules.of(node, place, zone)
                                    .map(rule -> guard(node, inputs, place, rule))
                                    .orElse(inputs.get(place)))
                            .toList());
            guarded.put(node, known);
        }
        return known;
    }

    /** It stands behind the shuffle, to have the very watermark that the operator has, also where a task before it is idle. */
    private RelNode guard(RelNode node, List<RelNode> inputs, int place, Lateness rule) {
        RelNode input = heldInSnapshots(inputs.get(place));
        if (node instanceof StreamPhysicalTemporalJoin && place == 1) {
            input = beforeShuffle(input, TimeGuards::asVersions);
        } else if (inputs.size() == 2) {
            RelNode other = heldInSnapshots(inputs.get(1 - place));
            input = beforeShuffle(
                    input, rows -> withWatermarksOf(other instanceof Exchange ? other.getInput(0) : other, rows));
        }
        return new ChainedNode(
                new LateRows(rule, FlinkTypeFactory.toLogicalRowType(input.getRowType()), job), input, input);
    }

    private static RelNode beforeShuffle(RelNode input, UnaryOperator<RelNode> step) {
        return input instanceof Exchange shuffle
                ? on(shuffle, List.of(step.apply(shuffle.getInput())))
                : step.apply(input);
    }

    /** A join's watermark goes on with one side while the other is idle. */
    private static RelNode withWatermarksOf(RelNode other, RelNode rows) {
        RelNode noRows = new ChainedNode(new StreamFilter<RowData>(row -> false), other, rows);
        return new StreamPhysicalUnion(
                rows.getCluster(), rows.getTraitSet(), List.of(rows, noRows), true, rows.getRowType());
    }

    /** Where another query needs a table's old rows, this join gets them too, and would take each for the end of its version. */
    private static RelNode asVersions(RelNode rows) {
        return new ChainedNode(new StreamFilter<>(new DropUpdateBeforeFunction()), rows, rows);
    }

    private RelNode heldInSnapshots(RelNode node) {
        RelNode known = held.get(node);
        if (known == null) {
            known = node instanceof WatermarkAssigner assigner
                    ? captureBelow(assigner)
                            .map(scan -> replace(assigner, scan))
                            .orElse(node)
                    : on(
                            node,
                            node.getInputs().stream().map(this::heldInSnapshots).toList());
            held.put(node, known);
        }
        return known;
    }

    private RelNode replace(WatermarkAssigner assigner, CommonPhysicalTableSourceScan scan) {
        TableConfig config = planner.getTableConfig();
        GeneratedWatermarkGenerator code = WatermarkGeneratorCodeGenerator.generateWatermarkGenerator(
                config,
                planner.getFlinkContext().getClassLoader(),
                FlinkTypeFactory.toLogicalRowType(assigner.getInput().getRowType()),
                assigner.watermarkExpr(),
                Option.empty(),
                Option.empty());
        return new ChainedNode(
                new CaptureWatermarks(
                        scan.tableSourceTable()
                                .contextResolvedTable()
                                .getIdentifier()
                                .getObjectName(),
                        ((MySqlTableSource) scan.tableSource()).startsWithSnapshot(),
                        code,
                        config.get(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)),
                assigner.getInput(),
                assigner);
    }

    private static Optional<CommonPhysicalTableSourceScan> captureBelow(RelNode node) {
        if (node instanceof CommonPhysicalTableSourceScan scan) {
            return Optional.of(scan).filter(same -> scan.tableSource() instanceof MySqlTableSource);
        }
        return node.getInputs().size() == 1 ? captureBelow(node.getInput(0)) : Optional.empty();
    }

    private static RelNode on(RelNode node, List<RelNode> inputs) {
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }
}
