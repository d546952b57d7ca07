package dev.tailrace.engine;

import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicSource;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * Gives every operator its id, and the job's ends the names by which their metrics are found.
 *
 * <p>Flink's ids come from a counter that runs on from plan to plan. Ours are the plan's fingerprint and a position,
 * so they are the same at every start, and every checkpoint says which plan made it.
 */
final class OperatorLabels {
    static final String SINK = "Sink table ";
    static final String TOPIC = "Topic ";

    private final String fingerprint;
    private final Iterator<PlannedTable> sources;
    private final Set<Transformation<?>> seen = Sets.newIdentityHashSet();

    private OperatorLabels(String fingerprint, List<PlannedTable> sources) {
        this.fingerprint = fingerprint;
        this.sources = sources.iterator();
    }

    /** The tables come in the order in which a depth-first walk from the outputs meets them. */
    static void apply(
            List<Transformation<?>> outputs, String fingerprint, List<PlannedTable> sources, List<PlannedTable> sinks) {
        OperatorLabels labels = new OperatorLabels(fingerprint, sources);
        outputs.forEach(labels::label);
        Streams.forEachPair(outputs.stream(), sinks.stream(), (output, sink) -> output.setName(SINK + sink.name()));
    }

    static boolean isFrom(String fingerprint, String operatorId) {
        return operatorId.contains(fingerprint);
    }

    private void label(Transformation<?> transformation) {
        if (!seen.add(transformation)) {
            return;
        }
        if (transformation instanceof PhysicalTransformation) {
            transformation.setUid(fingerprint + "-" + seen.size());
        }
        if (transformation instanceof SourceTransformation<?, ?, ?> source
                && source.getSource() instanceof TopicSource) {
            PlannedTable table = Iterators.filter(sources, candidate -> KafkaOptions.isKafka(candidate.options()))
                    .next();
            transformation.setName(TOPIC + table.topicLabel());
        }
        transformation.getInputs().forEach(this::label);
    }
}
