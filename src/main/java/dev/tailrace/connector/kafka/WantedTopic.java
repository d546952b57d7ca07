package dev.tailrace.connector.kafka;

import static java.util.stream.Collectors.joining;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/**
 * A topic that is created if it is missing.
 *
 * @param partitions empty for the brokers' default
 * @param needed the settings that it must have
 * @param preferred those that it does without where the brokers refuse them
 */
public record WantedTopic(
        String name, Optional<Integer> partitions, Map<String, String> needed, Map<String, String> preferred) {
    private static final String WEEK = String.valueOf(Duration.ofDays(7).toMillis());

    public static WantedTopic plain(String name, Map<String, String> settings) {
        return new WantedTopic(name, Optional.empty(), settings, Map.of());
    }

    /** Every message for a week, and then only the newest of each row that still exists. */
    public static WantedTopic keyedChangelog(String name) {
        return new WantedTopic(
                name,
                Optional.empty(),
                Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
                        TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, WEEK,
                        TopicConfig.DELETE_RETENTION_MS_CONFIG, WEEK),
                // Left alone, a broker compacts only closed segments, and only once half of the log is new.
                Map.of(
                        TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG,
                        WEEK,
                        TopicConfig.SEGMENT_MS_CONFIG,
                        String.valueOf(Duration.ofDays(1).toMillis())));
    }

    public void createIfMissing(KafkaAdmin admin) {
        if (admin.find(name).isEmpty()) {
            admin.create(allowedForm(admin));
        }
    }

    /** Why it could not be created, if so. Changes nothing. */
    public Optional<Problem> refusal(KafkaAdmin admin) {
        try {
            allowedForm(admin);
            return Optional.empty();
        } catch (ProblemException e) {
            return Optional.of(e.gravest());
        }
    }

    private NewTopic allowedForm(KafkaAdmin admin) {
        Map<String, String> all = new HashMap<>(preferred);
        all.putAll(needed);
        try {
            return replicated(admin, all).or(() -> replicated(admin, needed)).orElseGet(() -> {
                NewTopic plainest = form(0, needed);
                admin.tryOut(plainest);
                return plainest;
            });
        } catch (ProblemException e) {
            throw e.gravest().code().isTransient()
                    ? e
                    : ErrorCode.KAFKA_REFUSED.failure(
                            "the topic %s is missing, and cannot be created. %s"
                                    .formatted(name, e.gravest().message()),
                            "grant the right Create on it and let the brokers allow it, or run kafka-topics --create --topic "
                                    + name
                                    + partitions
                                            .map(count -> " --partitions " + count)
                                            .orElse("")
                                    + new TreeMap<>(needed)
                                            .entrySet().stream()
                                                    .map(setting -> " --config " + setting)
                                                    .collect(joining()));
        }
    }

    /** With the brokers' default replicas if those outlive one broker, and else with as many as there can be, up to three. */
    private Optional<NewTopic> replicated(KafkaAdmin admin, Map<String, String> settings) {
        NewTopic byDefault = form(0, settings);
        int replicas = replicasIfAllowed(admin, byDefault);
        return Stream.of(form(3, settings), form(2, settings))
                .filter(raised -> replicas < 2 && replicasIfAllowed(admin, raised) > 0)
                .findFirst()
                .or(() -> Optional.of(byDefault).filter(allowed -> replicas > 0));
    }

    /** Zero replicas stand for the brokers' default. */
    private NewTopic form(int replicas, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        if (replicas > 0) {
            // Writes go on while one broker is away.
            all.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(replicas - 1));
        }
        return new NewTopic(name, partitions, Optional.of((short) replicas).filter(given -> given > 0)).configs(all);
    }

    private static int replicasIfAllowed(KafkaAdmin admin, NewTopic form) {
        try {
            return admin.tryOut(form);
        } catch (ProblemException e) {
            if (e.gravest().code().isTransient()) {
                throw e;
            }
            return 0;
        }
    }
}
