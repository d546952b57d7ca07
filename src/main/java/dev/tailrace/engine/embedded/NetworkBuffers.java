package dev.tailrace.engine.embedded;

import static org.apache.flink.configuration.TaskManagerOptions.MEMORY_SEGMENT_SIZE;
import static org.apache.flink.configuration.TaskManagerOptions.NETWORK_MEMORY_MAX;
import static org.apache.flink.configuration.TaskManagerOptions.NETWORK_MEMORY_MIN;

import dev.tailrace.plan.Plan;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Flink fills 64 MiB of buffers between tasks at its start. Most jobs here can use only a few of them. */
final class NetworkBuffers {
    private static final int PER_CHANNEL = 4;
    private static final int PER_TASK = 16;

    private NetworkBuffers() {}

    /** The plan's options, with no more buffers than its job could take if none of its operators were chained. */
    static Configuration sizedFor(Plan plan) {
        Configuration options = new Configuration(plan.options());
        StreamGraph graph = plan.graph();
        long buffers = graph.getStreamNodes().stream()
                .flatMap(node -> node.getOutEdges().stream())
                .mapToLong(edge -> mostUsedBy(edge, graph))
                .sum();
        MemorySize size = options.get(MEMORY_SEGMENT_SIZE).multiply((double) buffers);
        if (!options.contains(NETWORK_MEMORY_MIN)
                && !options.contains(NETWORK_MEMORY_MAX)
                && size.compareTo(NETWORK_MEMORY_MIN.defaultValue()) < 0) {
            options.set(NETWORK_MEMORY_MIN, size).set(NETWORK_MEMORY_MAX, size);
        }
        return options;
    }

    private static long mostUsedBy(StreamEdge edge, StreamGraph graph) {
        long senders = Math.max(1, graph.getSourceVertex(edge).getParallelism());
        long receivers = Math.max(1, graph.getTargetVertex(edge).getParallelism());
        return PER_CHANNEL * senders * receivers + PER_TASK * (senders + receivers);
    }
}
