package dev.tailrace.connector.kafka;

import dev.tailrace.connector.table.RunOptionsSlot;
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
record ProgressMarkers(Properties properties, String topic, RunOptionsSlot run, boolean repairable)
        implements Serializable {
    /**
     * A writer's last transaction.
     *
     * @param topicId tells the topic from a later one of the same name
     */
    record Marker(String group, long number, String topicId) {}

    /** Where a writer goes on from. It keeps its group when a new host changes the prefix, or older states would pass for the newest. */
    Marker current(String prefix, int writer, Collection<Marker> restored, boolean hasState) {
        String group = restored.stream()
                .map(Marker::group)
                .filter(name -> name.endsWith("-" + writer))
                .findFirst()
                .orElse(prefix + writer);
        try (KafkaAdmin admin = new KafkaAdmin(properties)) {
            String topicId = admin.describe(topic).topicId().toString();
            long number = admin.committedOffset(group, partition()).orElse(0);
            if (!hasState && number > 0 && !repairable) {
                throw ErrorCode.TOPIC_AHEAD.failure(
                        "the topic %s holds messages that this pipeline published before it lost its state, and going on could publish them twice"
                                .formatted(topic),
                        "put the state directory back, or delete the topic, or set another TAILRACE_NAME to publish behind them");
            }
            for (Marker marker : restored) {
                if (!isBeingRepaired() && !marker.topicId().equals(topicId)) {
                    throw ErrorCode.TOPIC_BEHIND.loss(
                            "the topic %s was deleted, with what had been published to it".formatted(topic),
                            repairable);
                }
                if (!isBeingRepaired()
                        && admin.committedOffset(marker.group(), partition()).orElse(0) > marker.number()) {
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
            return restoredCheckpoint.equals(OptionalLong.of(run.get().committedCheckpoint()))
                    || admin.committedOffset(marker.group(), partition()).orElse(0) >= marker.number();
        }
    }

    /** The stock writer spares an id that its state lists, though a killed run may have used it again. A repair would wait for that. */
    void abortSuccessor(KafkaCommittable transaction) {
        try (KafkaAdmin admin = new KafkaAdmin(properties)) {
            admin.fence(transaction.getTransactionalId());
        }
    }

    ProblemException lost() {
        return ErrorCode.TOPIC_BEHIND.loss(
                "Kafka aborted a transaction on %s that the saved state counts as published; it timed out while the service was away"
                        .formatted(topic),
                repairable);
    }

    boolean isBeingRepaired() {
        return repairable && run.get().repairs();
    }

    private String fix() {
        return repairable ? Fixes.REPAIR : Fixes.START_AGAIN;
    }

    private TopicPartition partition() {
        return new TopicPartition(topic, 0);
    }
}
