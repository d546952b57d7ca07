package dev.tailrace.plan.identity;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;

/**
 * A node of the optimized tree, and the operators that Flink made of it.
 *
 * @param operators the one that gives the node's output first; none for a shuffle or a union
 */
public record TranslatedNode(RelNode node, List<Transformation<?>> operators) {
    /** Each node once. The graph has been translated, and has the shape of the trees. */
    public static List<TranslatedNode> of(List<RelNode> roots, ExecNodeGraph graph, PlannerBase planner) {
        Set<Object> seen = Sets.newIdentityHashSet();
        List<TranslatedNode> nodes = new ArrayList<>();
        Streams.forEachPair(
                roots.stream(), graph.getRootNodes().stream(), (root, exec) -> visit(root, exec, planner, seen, nodes));
        return nodes;
    }

    /** Inputs come first, so the operators that are left over belong to the node itself. */
    private static void visit(
            RelNode node, ExecNode<?> exec, PlannerBase planner, Set<Object> seen, List<TranslatedNode> nodes) {
        if (seen.add(node)) {
            Streams.forEachPair(
                    node.getInputs().stream(),
                    exec.getInputEdges().stream(),
                    (input, edge) -> visit(input, edge.getSource(), planner, seen, nodes));
            List<Transformation<?>> operators = new ArrayList<>();
            collect(exec.translateToPlan(planner), seen, operators);
            nodes.add(new TranslatedNode(node, operators));
        }
    }

    /** Depth first, and without those that were seen before. */
    static void collect(Transformation<?> from, Set<Object> seen, List<Transformation<?>> operators) {
        if (seen.add(from)) {
            if (from instanceof PhysicalTransformation) {
                operators.add(from);
            }
            from.getInputs().forEach(input -> collect(input, seen, operators));
        }
    }
}
