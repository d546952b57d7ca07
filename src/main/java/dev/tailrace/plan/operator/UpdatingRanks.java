package dev.tailrace.plan.operator;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRank;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.plan.trait.ModifyKindSetTrait;
import org.apache.flink.table.planner.plan.trait.ModifyKindSetTraitDef;
import org.apache.flink.table.planner.plan.utils.RankUtil;
import org.apache.flink.types.RowKind;

/**
 * Flink takes the first row of each key of an appended input for final. That holds only if the order is by time: in any other, a
 * later row may come first. This step of the optimizer corrects the belief before anything is built on it.
 */
final class UpdatingRanks implements FlinkOptimizeProgram<StreamOptimizeContext> {
    @Override
    public RelNode optimize(RelNode node, StreamOptimizeContext context) {
        List<RelNode> inputs =
                node.getInputs().stream().map(input -> optimize(input, context)).toList();
        if (node instanceof StreamPhysicalRank rank && RankUtil.isDeduplication(rank) && !isByTime(rank)) {
            return new UpdatingRank(rank, rank.getTraitSet(), inputs.get(0));
        }
        // Flink makes this check for every node, but for this one on its own belief.
        if (node instanceof StreamPhysicalSink sink
                && inputs.get(0) instanceof UpdatingRank
                && sink.tableSink().getChangelogMode(ChangelogMode.all()).containsOnly(RowKind.INSERT)) {
            throw new TableException(
                    "Table sink '%s' doesn't support consuming update and delete changes which is produced by node Rank"
                            .formatted(
                                    sink.contextResolvedTable().getIdentifier().asSummaryString()));
        }
        return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    }

    private static boolean isByTime(StreamPhysicalRank rank) {
        List<Integer> columns = rank.orderKey().getKeys();
        return columns.size() == 1
                && FlinkTypeFactory.isTimeIndicatorType(rank.getInput()
                        .getRowType()
                        .getFieldList()
                        .get(columns.get(0))
                        .getType());
    }

    /** Flink tells a node what it gives by copying it with other traits. */
    private static final class UpdatingRank extends StreamPhysicalRank {
        UpdatingRank(StreamPhysicalRank like, RelTraitSet traits, RelNode input) {
            super(
                    like.getCluster(),
                    traits,
                    input,
                    like.partitionKey(),
                    like.orderKey(),
                    like.rankType(),
                    like.rankRange(),
                    like.rankNumberType(),
                    like.outputRankNumber(),
                    like.rankStrategy(),
                    like.sortOnRowTime());
        }

        @Override
        public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
            boolean believedFinal =
                    ModifyKindSetTrait.INSERT_ONLY().equals(traits.getTrait(ModifyKindSetTraitDef.INSTANCE()));
            return new UpdatingRank(
                    this, believedFinal ? traits.plus(ModifyKindSetTrait.ALL_CHANGES()) : traits, inputs.get(0));
        }
    }
}
