package dev.tailrace.connector.kafka;

import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageFormat;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/**
 * A topic that holds each row of the captured table as it is, under its key.
 *
 * @param type the messages' columns; in table mode, where the source decides them, unused
 * @param sourceColumns for each of those, its place among the captured table's declared columns
 */
public record TopicCopy(
        String topic,
        Map<String, String> clientProperties,
        MessageFormat format,
        JsonOptions json,
        RowType type,
        List<Integer> key,
        List<Integer> sourceColumns)
        implements Serializable {
    /** Why its messages no longer add up to the table, if so. */
    public Optional<String> whyIncomplete() {
        try (KafkaAdmin admin = new KafkaAdmin(clientProperties)) {
            boolean trimmed = admin.topics().contains(topic)
                    && !TopicConfig.CLEANUP_POLICY_COMPACT.equals(
                            admin.topicSettings(topic).get(TopicConfig.CLEANUP_POLICY_CONFIG))
                    && admin.firstOffsets(topic) > 0;
            return trimmed
                    ? Optional.of("retention has removed old messages from the topic " + topic)
                    : Optional.empty();
        }
    }

    /** At the start of every partition, or of none if there is no such topic. */
    public KafkaConsumer<byte[], byte[]> openReader() {
        Map<String, Object> properties = new HashMap<>(KafkaOptions.forConsumer(clientProperties));
        properties.remove("group.id");
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(properties);
        consumer.assign(consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
        consumer.seekToBeginning(consumer.assignment());
        return consumer;
    }
}
