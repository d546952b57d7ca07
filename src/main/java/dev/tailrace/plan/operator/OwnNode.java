package dev.tailrace.plan.operator;

import dev.tailrace.connector.operator.Materialize;
import dev.tailrace.connector.operator.Operation;
import dev.tailrace.connector.operator.PairChanges;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;

/** One of our operators in the optimized tree. It shuffles its inputs itself. */
public final class OwnNode extends AbstractRelNode implements StreamPhysicalRel {
    /**
     * What it computes.
     *
     * @param planned Flink's node for the same rows, if that says all about them
     * @param parameters what else they depend on
     * @param keys for each input, the columns that its state is partitioned by
     */
    public record Step(Operation operation, Optional<RelNode> planned, List<?> parameters, List<List<Integer>> keys) {
        public String name() {
            return operation.getClass().getSimpleName();
        }

        /** What its state is known by. Either way to a sink's changes can go on from the other's, as when a TTL is set. */
        public String kind() {
            return operation instanceof PairChanges ? Materialize.class.getSimpleName() : name();
        }
    }

    private final Step step;
    private final List<RelNode> inputs;
    private final RelDataType type;

    OwnNode(Step step, RelTraitSet traits, List<RelNode> inputs, RelDataType type) {
        super(inputs.get(0).getCluster(), traits);
        this.step = step;
        this.inputs = List.copyOf(inputs);
        this.type = type;
    }

    public Step step() {
        return step;
    }

    @Override
    public List<RelNode> getInputs() {
        return inputs;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> others) {
        return new OwnNode(step, traits, others, type);
    }

    @Override
    protected RelDataType deriveRowType() {
        return type;
    }

    @Override
    public boolean requireWatermark() {
        return false;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return new OwnExecNode(step, FlinkTypeFactory.toLogicalRowType(type));
    }
}
