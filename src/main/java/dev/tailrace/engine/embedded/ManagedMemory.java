package dev.tailrace.engine.embedded;

import com.google.common.collect.Comparators;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Flink's windows gather rows in managed memory, which is divided among all slots, however few the job uses. */
final class ManagedMemory {
    /** Half of it is set aside for the state backend, which has memory of its own. It is taken only when it is used. */
    private static final MemorySize PER_OPERATOR = MemorySize.ofMebiBytes(16);

    private ManagedMemory() {}

    static void reserve(Configuration options, StreamGraph graph) {
        long operators = graph.getStreamNodes().stream()
                .filter(node ->
                        !node.getManagedMemoryOperatorScopeUseCaseWeights().isEmpty())
                .count();
        MemorySize needed = PER_OPERATOR.multiply((double) operators * LoopbackCluster.SLOTS);
        if (operators > 0) {
            options.set(
                    TaskManagerOptions.MANAGED_MEMORY_SIZE,
                    Comparators.max(
                            needed,
                            options.getOptional(TaskManagerOptions.MANAGED_MEMORY_SIZE)
                                    .orElse(needed)));
        }
    }
}
