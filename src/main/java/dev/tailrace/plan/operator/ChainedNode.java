package dev.tailrace.plan.operator;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** An operator that runs on its input's tasks, and passes rows on as they are. */
public final class ChainedNode extends SingleRel implements StreamPhysicalRel {
    private final OneInputStreamOperator<RowData, RowData> operator;

    /** It gives the columns and the kinds of change of the other node. */
    public ChainedNode(OneInputStreamOperator<RowData, RowData> operator, RelNode input, RelNode like) {
        super(input.getCluster(), like.getTraitSet(), input);
        this.operator = operator;
        this.rowType = like.getRowType();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new ChainedNode(operator, sole(inputs), this);
    }

    @Override
    public boolean requireWatermark() {
        return false;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return new Exec(operator, FlinkTypeFactory.toLogicalRowType(getRowType()));
    }

    private static final class Exec extends ExecNodeBase<RowData> implements StreamExecNode<RowData> {
        private final OneInputStreamOperator<RowData, RowData> operator;

        Exec(OneInputStreamOperator<RowData, RowData> operator, RowType type) {
            super(
                    ExecNodeContext.newNodeId(),
                    new ExecNodeContext("tailrace-chained_1"),
                    new Configuration(),
                    List.of(InputProperty.DEFAULT),
                    type,
                    operator.getClass().getSimpleName());
            this.operator = operator;
        }

        @Override
        @SuppressWarnings("unchecked") // Every node gives RowData.
        protected Transformation<RowData> translateToPlanInternal(PlannerBase planner, ExecNodeConfig config) {
            Transformation<RowData> input =
                    (Transformation<RowData>) getInputEdges().get(0).translateToPlan(planner);
            return new OneInputTransformation<>(
                    input,
                    getDescription(),
                    operator,
                    InternalTypeInfo.of(getOutputType()),
                    input.getParallelism(),
                    false);
        }
    }
}
