package dev.tailrace.plan.time;

import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.time.CaptureWatermarks;
import dev.tailrace.connector.time.LateRows;
import dev.tailrace.connector.time.Lateness;
import dev.tailrace.plan.operator.ChainedNode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.WatermarkGeneratorCodeGenerator;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTemporalJoin;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGenerator;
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
            List<RelNode> inputs = new ArrayList<>();
            for (RelNode original : node.getInputs()) {
                RelNode input = node instanceof StreamPhysicalTemporalJoin && inputs.size() == 1
                        ? asVersions(addTo(original))
                        : addTo(original);
                inputs.add(LatenessRules.of(node, inputs.size(), zone)
                        .map(rule -> guard(input, rule))
                        .orElse(input));
            }
            known = on(node, inputs);
            guarded.put(node, known);
        }
        return known;
    }

    /** The operator needs its shuffle right before it. Its watermark is the lowest of the guards', so what they pass is in time. */
    private RelNode guard(RelNode input, Lateness rule) {
        if (input instanceof Exchange shuffle) {
            return on(shuffle, List.of(guard(shuffle.getInput(), rule)));
        }
        return new ChainedNode(
                new LateRows(rule, FlinkTypeFactory.toLogicalRowType(input.getRowType()), job),
                heldInSnapshots(input),
                input);
    }

    /** Where another query needs a table's old rows, this join gets them too, and would take each for the end of its version. */
    private static RelNode asVersions(RelNode input) {
        return input instanceof Exchange shuffle
                ? on(shuffle, List.of(asVersions(shuffle.getInput())))
                : new StreamPhysicalDropUpdateBefore(input.getCluster(), input.getTraitSet(), input);
    }

    private RelNode heldInSnapshots(RelNode node) {
        RelNode known = held.get(node);
        if (known == null) {
            known = node instanceof WatermarkAssigner assigner
                    ? capturedTable(assigner)
                            .map(table -> replace(assigner, table))
                            .orElse(node)
                    : on(
                            node,
                            node.getInputs().stream().map(this::heldInSnapshots).toList());
            held.put(node, known);
        }
        return known;
    }

    private RelNode replace(WatermarkAssigner assigner, String table) {
        TableConfig config = planner.getTableConfig();
        GeneratedWatermarkGenerator code = WatermarkGeneratorCodeGenerator.generateWatermarkGenerator(
                config,
                planner.getFlinkContext().getClassLoader(),
                FlinkTypeFactory.toLogicalRowType(assigner.getInput().getRowType()),
                assigner.watermarkExpr(),
                Option.empty(),
                Option.empty());
        return new ChainedNode(
                new CaptureWatermarks(table, code, config.get(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)),
                assigner.getInput(),
                assigner);
    }

    private static Optional<String> capturedTable(RelNode node) {
        if (node instanceof CommonPhysicalTableSourceScan scan) {
            return Optional.of(scan.tableSourceTable()
                            .contextResolvedTable()
                            .getIdentifier()
                            .getObjectName())
                    .filter(name -> scan.tableSource() instanceof MySqlTableSource);
        }
        return node.getInputs().size() == 1 ? capturedTable(node.getInput(0)) : Optional.empty();
    }

    private static RelNode on(RelNode node, List<RelNode> inputs) {
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }
}
