package dev.tailrace.connector.kafka;

import com.google.common.math.LongMath;
import dev.tailrace.problem.ErrorCode;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.TopicConfig;

/**
 * When a topic's brokers may remove messages, in milliseconds.
 *
 * @param lag how old a message must be before a later one of its key replaces it
 * @param tombstoneLife how long a tombstone is sure to stay
 */
record Compaction(long lag, long tombstoneLife) {
    /** Empty for a topic that is not compacted. */
    static Optional<Compaction> of(String topic, KafkaAdmin admin) {
        Map<String, String> settings = admin.topicSettings(topic);
        if (settings.isEmpty()) {
            throw ErrorCode.KAFKA_REFUSED.failure(
                    "this client may not see whether the topic %s is compacted".formatted(topic),
                    "grant it DescribeConfigs on that topic");
        }
        long lag = Long.parseLong(settings.getOrDefault(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, "0"));
        long kept = Long.parseLong(settings.getOrDefault(TopicConfig.DELETE_RETENTION_MS_CONFIG, "0"));
        return settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                ? Optional.of(new Compaction(lag, LongMath.saturatedAdd(lag, kept)))
                : Optional.empty();
    }
}
