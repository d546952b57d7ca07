package dev.tailrace.plan.operator;

import dev.tailrace.connector.operator.OperationOperator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecNode;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Makes the operator of an {@link OwnNode}. */
final class OwnExecNode extends ExecNodeBase<RowData> implements StreamExecNode<RowData> {
    private final OwnNode.Step step;

    OwnExecNode(OwnNode.Step step, RowType type) {
        super(
                ExecNodeContext.newNodeId(),
                new ExecNodeContext("tailrace_1"),
                new Configuration(),
                Collections.nCopies(step.keys().size(), InputProperty.DEFAULT),
                type,
                step.name());
        this.step = step;
    }

    @Override
    @SuppressWarnings("unchecked") // Every node gives RowData.
    protected Transformation<RowData> translateToPlanInternal(PlannerBase planner, ExecNodeConfig config) {
        int tasks = step.keys().get(0).isEmpty() ? 1 : planner.getExecEnv().getParallelism();
        List<Transformation<RowData>> inputs = new ArrayList<>();
        List<OperationOperator.ByKey> selectors = new ArrayList<>();
        for (ExecEdge edge : getInputEdges()) {
            OperationOperator.ByKey selector = new OperationOperator.ByKey(
                    (RowType) edge.getOutputType(), step.keys().get(inputs.size()));
            selectors.add(selector);
            inputs.add(shuffled((Transformation<RowData>) edge.translateToPlan(planner), selector, tasks));
        }
        InternalTypeInfo<RowData> type = InternalTypeInfo.of(getOutputType());
        MemorySize memory = config.get(OperationOperator.MEMORY);
        if (inputs.size() == 1) {
            OneInputTransformation<RowData, RowData> one = new OneInputTransformation<>(
                    inputs.get(0), step.name(), new OperationOperator.OneInput(step.operation(), memory), type, tasks);
            one.setStateKeySelector(selectors.get(0));
            one.setStateKeyType(Types.INT);
            return one;
        }
        TwoInputTransformation<RowData, RowData, RowData> two = new TwoInputTransformation<>(
                inputs.get(0),
                inputs.get(1),
                step.name(),
                new OperationOperator.TwoInputs(step.operation(), memory),
                type,
                tasks);
        two.setStateKeySelectors(selectors.get(0), selectors.get(1));
        two.setStateKeyType(Types.INT);
        return two;
    }

    /** A single task needs no shuffle, and is chained to its input. But it would then share a limit on its parallelism for good. */
    private static Transformation<RowData> shuffled(
            Transformation<RowData> input, OperationOperator.ByKey selector, int tasks) {
        boolean limited = input.getTransitivePredecessors().stream().anyMatch(step -> step.getMaxParallelism() > 0);
        return tasks == 1 && !limited
                ? input
                : new PartitionTransformation<>(
                        input,
                        new KeyGroupStreamPartitioner<>(
                                selector, KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM));
    }
}
