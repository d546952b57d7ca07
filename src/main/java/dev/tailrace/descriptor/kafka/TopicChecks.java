package dev.tailrace.descriptor.kafka;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;

/** The topics of a plan: those it reads must exist, and those it writes are created. */
final class TopicChecks {
    private static final String WEEK = String.valueOf(Duration.ofDays(7).toMillis());

    /** Every key's newest message for ever, and every message for a week. */
    private static final Map<String, String> KEYED_CHANGELOG = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, WEEK,
            TopicConfig.DELETE_RETENTION_MS_CONFIG, WEEK);

    private TopicChecks() {}

    static List<Problem> check(List<PlannedTable> sources, List<PlannedTable> sinks) {
        Set<String> written = sinks.stream()
                .flatMap(sink -> KafkaOptions.topics(sink.options()).stream())
                .collect(toSet());
        return onEachCluster(Stream.concat(sources.stream(), sinks.stream()), (admin, tables) -> {
            Set<String> existing = admin.topics();
            Stream<Problem> missing = tables.stream()
                    .flatMap(table -> KafkaOptions.topics(table.options()).stream()
                            .filter(topic -> !existing.contains(topic) && !written.contains(topic))
                            .map(topic -> new Problem(
                                    ErrorCode.TOPIC_MISSING,
                                    "waiting for the topic %s, which does not exist yet".formatted(topic),
                                    "start the service that writes it, or create it, or correct the name",
                                    table.definition().locateName("topic"))));
            return Stream.concat(
                            missing,
                            tables.stream()
                                    .filter(sinks::contains)
                                    .limit(1)
                                    .flatMap(sink -> checkTransactions(admin, sink).stream()))
                    .toList();
        });
    }

    private static Optional<Problem> checkTransactions(KafkaAdmin admin, PlannedTable sink) {
        return KafkaOptions.transactionTimeout(sink.options()).flatMap(timeout -> {
            long allowed = Long.parseLong(admin.brokerSettings()
                    .getOrDefault("transaction.max.timeout.ms", String.valueOf(timeout.toMillis())));
            if (timeout.toMillis() <= allowed) {
                return Optional.empty();
            }
            return Optional.of(new Problem(
                    ErrorCode.KAFKA_REFUSED,
                    "the brokers allow transactions of %d ms, and the sink asks for %d"
                            .formatted(allowed, timeout.toMillis()),
                    "set TAILRACE_KAFKA_PROPERTIES_TRANSACTION_TIMEOUT_MS=%d, or raise the brokers' transaction.max.timeout.ms"
                            .formatted(allowed)));
        });
    }

    static List<Problem> createMissing(List<PlannedTable> sinks) {
        return onEachCluster(sinks.stream(), (admin, tables) -> {
            tables.forEach(table -> KafkaOptions.topics(table.options())
                    .forEach(topic ->
                            admin.createIfMissing(topic, table.keyedChangelog() ? KEYED_CHANGELOG : Map.of())));
            return List.of();
        });
    }

    private static List<Problem> onEachCluster(
            Stream<PlannedTable> tables, BiFunction<KafkaAdmin, List<PlannedTable>, List<Problem>> call) {
        List<Problem> problems = new ArrayList<>();
        tables.collect(groupingBy(table -> Maps.filterKeys(
                        KafkaOptions.clientProperties(table.options()), key -> !key.equals("group.id"))))
                .forEach((properties, onCluster) -> {
                    try (KafkaAdmin admin = new KafkaAdmin(properties)) {
                        problems.addAll(call.apply(admin, onCluster));
                    } catch (ProblemException e) {
                        problems.addAll(e.problems());
                    }
                });
        return problems;
    }
}
