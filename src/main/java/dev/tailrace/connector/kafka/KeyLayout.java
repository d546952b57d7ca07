package dev.tailrace.connector.kafka;

import com.google.common.primitives.Longs;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * How many of a topic's partitions its keys are spread over. It stays the same when partitions are added, because a
 * key that moved would be read out of order.
 *
 * @param topicId tells the topic from a later one of the same name
 */
record KeyLayout(String topicId, int partitions) {
    private static final int OFFSETS_SAMPLED = 500;

    /** Kafka's own choice, were there no more partitions than these. */
    static int partitionOf(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    /** The layout that the oldest and the newest messages of every partition agree on. Throws if there is none. */
    static KeyLayout foundIn(TopicDescription topic, ShortReads reads) {
        List<TopicPartition> all = KafkaAdmin.partitionsOf(topic);
        NavigableSet<Integer> possible =
                IntStream.rangeClosed(1, all.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
        Consumer<ConsumerRecord<byte[], byte[]>> narrow = message -> possible.removeIf(
                count -> message.key() != null && partitionOf(message.key(), count) != message.partition());
        Map<TopicPartition, Long> starts = reads.starts(all);
        Map<TopicPartition, Long> ends = reads.ends(all);
        reads.read(starts, towards(starts, ends), narrow);
        reads.read(towards(ends, starts), ends, narrow);
        if (possible.isEmpty()) {
            throw ErrorCode.TOPIC_GAP.failure(
                    "the keys of the topic %s have moved between partitions, as when partitions are added, so readers get a row's changes out of order"
                            .formatted(topic.name()),
                    "delete the topic and start this service: a copy of the table is then published anew. Its readers must start again, as docs/operations.md describes");
        }
        return new KeyLayout(topic.topicId().toString(), possible.last());
    }

    private static Map<TopicPartition, Long> towards(Map<TopicPartition, Long> from, Map<TopicPartition, Long> limits) {
        Map<TopicPartition, Long> places = new HashMap<>(limits);
        from.forEach((partition, offset) -> places.computeIfPresent(
                partition,
                (same, limit) -> Longs.constrainToRange(limit, offset - OFFSETS_SAMPLED, offset + OFFSETS_SAMPLED)));
        return places;
    }
}
