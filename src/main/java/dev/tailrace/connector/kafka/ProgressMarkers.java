package dev.tailrace.connector.kafka;

import dev.tailrace.connector.Directives;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Numbers a sink's transactions, and commits each number inside its transaction, as the offset of a consumer group.
 * Kafka cannot be asked whether an old transaction committed, but it can be asked for this.
 *
 * @param topic any one of the sink's topics
 */
record ProgressMarkers(Properties properties, String topic, Directives directives, boolean mendedByRepair)
        implements Serializable {
    /**
     * A writer's last transaction.
     *
     * @param topicId tells the topic from a later one of the same name
     */
    record Marker(String group, long number, String topicId) {}

    /** Where a writer goes on from. */
    Marker current(String group, Collection<Marker> restored) {
        try (KafkaAdmin admin = new KafkaAdmin(properties)) {
            String topicId = admin.describe(topic).topicId().toString();
            long number = admin.committedOffset(group, partition(), true).orElse(0);
            for (Marker marker : restored) {
                if (!isBeingRepaired() && !marker.topicId().equals(topicId)) {
                    throw ErrorCode.TOPIC_BEHIND.failure(
                            "the topic %s was deleted, with what had been published to it".formatted(topic), fix());
                }
                if (!isBeingRepaired()
                        && admin.committedOffset(marker.group(), partition(), true)
                                        .orElse(0)
                                > marker.number()) {
                    throw ErrorCode.TOPIC_AHEAD.failure(
                            "the topic %s holds messages from after the saved state, and going on would publish them twice"
                                    .formatted(topic),
                            "start from the newest state, or " + fix());
                }
                number = marker.group().equals(group) ? Math.max(number, marker.number()) : number;
            }
            return new Marker(group, number, topicId);
        }
    }

    void addTo(KafkaCommittable transaction, Marker marker) {
        transaction
                .getProducer()
                .orElseThrow()
                .sendOffsetsToTransaction(
                        Map.of(partition(), new OffsetAndMetadata(marker.number())),
                        new ConsumerGroupMetadata(marker.group()));
    }

    /** Kafka forgets a group's offsets after a quiet week, which is why a clean stop is noted on our side too. */
    boolean isCommitted(Marker marker, OptionalLong restoredCheckpoint) {
        try (KafkaAdmin admin = new KafkaAdmin(properties)) {
            return restoredCheckpoint.equals(OptionalLong.of(directives.committedCheckpoint()))
                    || admin.committedOffset(marker.group(), partition(), false).orElse(0) >= marker.number();
        }
    }

    ProblemException lost() {
        return ErrorCode.TOPIC_BEHIND.failure(
                "Kafka aborted a transaction on %s that the saved state counts as published; it timed out while the service was away"
                        .formatted(topic),
                fix());
    }

    boolean isBeingRepaired() {
        return mendedByRepair && directives.repair();
    }

    private String fix() {
        return mendedByRepair ? Fixes.REPAIR : Fixes.START_AGAIN;
    }

    private TopicPartition partition() {
        return new TopicPartition(topic, 0);
    }
}
