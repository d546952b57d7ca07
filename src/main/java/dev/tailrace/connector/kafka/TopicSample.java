package dev.tailrace.connector.kafka;

import dev.tailrace.connector.json.JsonShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Looks at a topic's newest messages, where a slip in a column's name would give nothing but NULL. */
public final class TopicSample {
    private static final int OFFSETS_PER_PARTITION = 100;
    private static final int MOST_PARTITIONS = 8;

    private TopicSample() {}

    /** The fields of their rows. None if the table's format is not JSON, or there are no messages. */
    public static Set<String> fieldsOf(String topic, Map<String, String> table) {
        Optional<JsonShape> shape =
                JsonShape.ofFormat(table.getOrDefault(KafkaOptions.valuePrefix(table) + "format", ""));
        Set<String> fields = new TreeSet<>();
        if (shape.isEmpty()) {
            return fields;
        }
        try (ShortReads reads = new ShortReads(KafkaOptions.clientProperties(table))) {
            List<TopicPartition> partitions =
                    reads.partitions(topic).stream().limit(MOST_PARTITIONS).toList();
            Map<TopicPartition, Long> ends = reads.ends(partitions);
            Map<TopicPartition, Long> from = new HashMap<>(reads.starts(partitions));
            ends.forEach((partition, end) -> from.merge(partition, end - OFFSETS_PER_PARTITION, Math::max));
            if (!partitions.isEmpty()) {
                reads.read(from, ends, message -> {
                    if (message.value() != null) {
                        fields.addAll(shape.get().fieldsIn(message.value()));
                    }
                });
            }
        } catch (KafkaException e) {
            // Whatever keeps this from reading is the job's to report.
        }
        return fields;
    }
}
