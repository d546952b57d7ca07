package dev.tailrace.plan.operator;

import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateJoinTransposeRule;

/**
 * Flink's rule that sums rows before they are joined, kept to where that makes them fewer. Orders summed by their join key are
 * as few as the customers. Summed by that and another of their own columns, they stay about as many, and are stored twice.
 */
final class AggregateBelowJoin extends FlinkAggregateJoinTransposeRule {
    AggregateBelowJoin() {
        super(LogicalAggregate.class, LogicalJoin.class, RelFactories.LOGICAL_BUILDER, true);
    }

    @Override
    public boolean matches(RelOptRuleCall call) {
        Aggregate aggregate = call.rel(0);
        Join join = call.rel(1);
        ImmutableBitSet groupedBeyondKey =
                aggregate.getGroupSet().except(RelOptUtil.InputFinder.bits(join.getCondition()));
        ImmutableBitSet summed = ImmutableBitSet.of(aggregate.getAggCallList().stream()
                .flatMap(function -> function.getArgList().stream())
                .toList());
        int start = 0;
        for (RelNode side : join.getInputs()) {
            ImmutableBitSet columns =
                    ImmutableBitSet.range(start, start + side.getRowType().getFieldCount());
            if (columns.intersects(summed) && columns.intersects(groupedBeyondKey) && !isJoin(side)) {
                return false;
            }
            start += columns.cardinality();
        }
        return super.matches(call);
    }

    /** The columns that a join has added, such as a region, mostly have few values. */
    private static boolean isJoin(RelNode node) {
        RelNode original = node instanceof RelSubset alternatives ? alternatives.getOriginal() : node;
        return original instanceof Join || (original instanceof Project project && isJoin(project.getInput()));
    }
}
