package dev.tailrace.plan;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.graph.Traverser;
import dev.tailrace.connector.change.OriginColumn;
import dev.tailrace.connector.kafka.KafkaTableSink;
import dev.tailrace.connector.mysql.MySqlTableSource;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTableSourceScan;

/**
 * Carries each change's origin from the captured table to the sinks that publish it, as one more column. Behind a join
 * or an aggregate a row has no single origin, so only nodes that work row by row pass it on.
 */
final class OriginColumns {
    private final Set<RelNode> carrying = Sets.newIdentityHashSet();
    private final IdentityHashMap<RelNode, RelNode> widened = new IdentityHashMap<>();
    private final IdentityHashMap<RelNode, RelNode> rebuilt = new IdentityHashMap<>();
    private final Set<RelNode> added = Sets.newIdentityHashSet();

    OriginColumns(List<StreamPhysicalSink> sinks) {
        for (StreamPhysicalSink sink : sinks) {
            if (reaches(sink)) {
                Iterables.addAll(carrying, Traverser.forTree(RelNode::getInputs).depthFirstPreOrder(sink.getInput()));
            }
        }
    }

    static boolean reaches(StreamPhysicalSink sink) {
        if (!(sink.tableSink() instanceof KafkaTableSink kafka && kafka.publishesOrigin())
                || sink.upsertMaterialize()) {
            return false;
        }
        RelNode node = sink.getInput();
        while (CopyFinder.worksRowByRow(node)) {
            node = node.getInput(0);
        }
        return CopyFinder.isCapture(node);
    }

    /** Whether the optimizer's tree had no such node. */
    boolean wasAdded(RelNode node) {
        return added.contains(node);
    }

    /** A node with the columns that it had, on inputs that may have one more. Shared nodes stay shared. */
    RelNode rebuild(RelNode node) {
        RelNode known = rebuilt.get(node);
        if (known == null) {
            known = carrying.contains(node) ? withoutOrigin(node) : onNewInputs(node);
            rebuilt.put(node, known);
        }
        return known;
    }

    private RelNode onNewInputs(RelNode node) {
        List<RelNode> inputs = node instanceof StreamPhysicalSink sink && reaches(sink)
                ? List.of(withOrigin(sink.getInput()))
                : node.getInputs().stream().map(this::rebuild).toList();
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    private RelNode withoutOrigin(RelNode node) {
        RelNode wide = withOrigin(node);
        RexProgramBuilder program =
                new RexProgramBuilder(wide.getRowType(), node.getCluster().getRexBuilder());
        node.getRowType().getFieldList().forEach(field -> program.addProject(field.getIndex(), field.getName()));
        RelNode narrow = new StreamPhysicalCalc(
                node.getCluster(), node.getTraitSet(), wide, program.getProgram(), node.getRowType());
        added.add(narrow);
        return narrow;
    }

    private RelNode withOrigin(RelNode node) {
        RelNode known = widened.get(node);
        if (known == null) {
            known = widen(node);
            widened.put(node, known);
        }
        return known;
    }

    private RelNode widen(RelNode node) {
        if (node instanceof StreamPhysicalTableSourceScan scan) {
            FlinkTypeFactory types = (FlinkTypeFactory) node.getCluster().getTypeFactory();
            RelDataType type = types.builder()
                    .addAll(node.getRowType().getFieldList())
                    .add(OriginColumn.NAME, types.createFieldTypeFromLogicalType(OriginColumn.TYPE))
                    .build();
            return scan.copy(scan.tableSourceTable()
                    .copy(((MySqlTableSource) scan.tableSource()).withOrigin(), type, new SourceAbilitySpec[0]));
        }
        RelNode input = withOrigin(node.getInput(0));
        if (!(node instanceof Calc calc)) {
            return node.copy(node.getTraitSet(), List.of(input));
        }
        RexProgram old = calc.getProgram();
        RexProgramBuilder program =
                new RexProgramBuilder(input.getRowType(), node.getCluster().getRexBuilder());
        old.getNamedProjects().forEach(column -> program.addProject(old.expandLocalRef(column.left), column.right));
        program.addProject(input.getRowType().getFieldCount() - 1, OriginColumn.NAME);
        if (old.getCondition() != null) {
            program.addCondition(old.expandLocalRef(old.getCondition()));
        }
        return calc.copy(node.getTraitSet(), input, program.getProgram());
    }
}
