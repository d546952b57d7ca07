package dev.tailrace.connector.kafka;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.owner.Claim;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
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
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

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
    /** Why it cannot be compared with the table, if so. */
    public Optional<Problem> whyNotComparable() {
        try (TopicRegister register = new TopicRegister(topic, clientProperties, false)) {
            List<Claim> claims = Claim.in(register.read());
            if (claims.size() > 1 || !claims.stream().allMatch(Claim::exclusive)) {
                return Optional.of(
                        new Problem(
                                ErrorCode.NOT_COMPARABLE,
                                "the topic %s is shared, and a repair would delete the other pipelines' rows; its writers are %s"
                                        .formatted(
                                                topic,
                                                claims.stream()
                                                        .map(claim -> claim.holder()
                                                                        .owner()
                                                                        .name() + " (" + claim.id() + ")")
                                                        .collect(joining(", "))),
                                "give each pipeline a topic of its own; or, if the others are gone for good, name their claims in TAILRACE_TAKE_OVER, and leave the topic out of TAILRACE_SHARED_OUTPUTS"));
            }
        }
        return whyIncomplete()
                .map(reason -> new Problem(
                        ErrorCode.NOT_COMPARABLE,
                        reason,
                        "give the topic cleanup.policy=compact, and " + Fixes.START_AGAIN));
    }

    /** Why its messages no longer add up to the table, if so. */
    public Optional<String> whyIncomplete() {
        try (KafkaAdmin admin = new KafkaAdmin(clientProperties)) {
            boolean trimmed = admin.find(topic).isPresent()
                    && !TopicConfig.CLEANUP_POLICY_COMPACT.equals(
                            admin.topicSettings(topic).get(TopicConfig.CLEANUP_POLICY_CONFIG))
                    && admin.isTrimmed(topic);
            return trimmed
                    ? Optional.of("retention has removed old messages from the topic " + topic)
                    : Optional.empty();
        }
    }

    /** At the start of every partition, or of none if there is no such topic. */
    public <V> KafkaConsumer<byte[], V> openReader(Deserializer<V> values) {
        Map<String, Object> properties = new HashMap<>(KafkaOptions.forConsumer(clientProperties));
        properties.remove("group.id");
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
        KafkaConsumer<byte[], V> consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), values);
        consumer.assign(consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
        consumer.seekToBeginning(consumer.assignment());
        return consumer;
    }
}
