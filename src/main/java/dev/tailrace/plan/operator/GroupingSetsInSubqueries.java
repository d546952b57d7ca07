package dev.tailrace.plan.operator;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.rules.logical.DecomposeGroupingSetsRule;

/**
 * Flink turns EXISTS and IN into joins, and on the way forgets that an aggregate in them had ROLLUP, CUBE or GROUPING SETS. This
 * step comes before that, and spells those out as Flink would later.
 */
final class GroupingSetsInSubqueries<C extends FlinkOptimizeContext> implements FlinkOptimizeProgram<C> {
    @Override
    public RelNode optimize(RelNode root, C context) {
        return root.accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode node) {
                return super.visit(node).accept(new RexShuttle() {
                    @Override
                    public RexNode visitSubQuery(RexSubQuery subquery) {
                        RelNode query = spelledOut(optimize(subquery.rel, context));
                        return query.equals(subquery.rel) ? subquery : subquery.clone(query);
                    }
                });
            }
        });
    }

    private static RelNode spelledOut(RelNode query) {
        boolean hasSets = Streams.stream(Traverser.forGraph(RelNode::getInputs).breadthFirst(query))
                .anyMatch(node -> node instanceof Aggregate aggregate && !Aggregate.isSimple(aggregate));
        if (!hasSets) {
            return query;
        }
        HepPlanner planner = new HepPlanner(
                HepProgram.builder()
                        .addRuleInstance(DecomposeGroupingSetsRule.INSTANCE())
                        .build(),
                query.getCluster().getPlanner().getContext());
        planner.setRoot(query);
        return planner.findBestExp();
    }
}
