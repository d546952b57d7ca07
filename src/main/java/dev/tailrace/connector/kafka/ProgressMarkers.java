package dev.tailrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.common.TopicPartition;

/**
 * Numbers a sink's transactions, and commits each number inside its transaction. Kafka cannot be asked whether an old
 * transaction committed, but it can be asked for this. The number is kept twice: as a group's offset, which expires,
 * and as a note in the register, which cannot be read while another writer's transaction is open before it.
 *
 * @param topics the sink's; the first stands for all
 */
record ProgressMarkers(Properties properties, List<String> topics, RunOptionsSlot run, boolean repairable)
        implements Serializable {

    /**
     * A writer's last transaction.
     *
     * @param topicId tells the topic from a later one of the same name
     * @param ends of the topics, once they held that transaction
     */
    record Marker(String group, long number, String topicId, TopicEnds ends) {}

    String topic() {
        return topics.get(0);
    }

    TopicPartition partition() {
        return new TopicPartition(topic(), 0);
    }

    /** The number of a writer's last committed transaction, or zero. */
    long committed(String group, String topicId, Map<String, TopicRegister.Note> notes, KafkaAdmin admin) {
        TopicRegister.Note note = notes.get(group);
        return Math.max(
                admin.committedOffset(group, partition()).orElse(0),
                note != null && note.topicId().equals(topicId) ? note.number() : 0);
    }

    /** A clean stop is noted on our side too, for transactions from before there were notes. */
    boolean isCommitted(Marker marker, OptionalLong restoredCheckpoint) {
        if (restoredCheckpoint.equals(OptionalLong.of(run.get().committedCheckpoint()))) {
            return true;
        }
        try (TopicRegister register = new TopicRegister(topic(), Maps.fromProperties(properties), false)) {
            return committed(marker.group(), marker.topicId(), register.notes(), register.admin()) >= marker.number();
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
                        .formatted(topic()),
                repairable);
    }

    boolean isBeingRepaired() {
        return repairable && run.get().repairs();
    }
}
