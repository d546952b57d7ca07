package dev.tailrace.preflight;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.kafka.KafkaErrors;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;

/** The topics of a plan: those it reads must exist, and those it writes are created. */
public final class Topics {
    private static final String WEEK = String.valueOf(Duration.ofDays(7).toMillis());
    /** Every key's newest message for ever, and every message for a week. */
    private static final Map<String, String> KEYED_CHANGELOG = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, WEEK,
            TopicConfig.DELETE_RETENTION_MS_CONFIG, WEEK);

    private static final String TIMEOUT_MILLIS = "5000";

    private Topics() {}

    private interface ClusterCall {
        List<Problem> run(Admin admin, List<PlannedTable> tables) throws ExecutionException;
    }

    static List<Problem> check(Plan plan) {
        Set<String> written = plan.sinks().stream()
                .flatMap(sink -> KafkaOptions.topics(sink.options()).stream())
                .collect(toSet());
        return onEachCluster(Stream.concat(plan.sources().stream(), plan.sinks().stream()), (admin, tables) -> {
            Set<String> existing = existing(admin);
            return tables.stream()
                    .flatMap(table -> KafkaOptions.topics(table.options()).stream()
                            .filter(topic -> !existing.contains(topic) && !written.contains(topic))
                            .map(topic -> new Problem(
                                    ErrorCode.TOPIC_MISSING,
                                    "waiting for the topic %s, which does not exist yet".formatted(topic),
                                    "start the service that writes it, or create it, or correct the name",
                                    table.definition().locateName("topic"))))
                    .toList();
        });
    }

    /** Partitions and replicas are the brokers' defaults. A topic that exists is left as it is. */
    public static List<Problem> createMissing(Plan plan) {
        return onEachCluster(plan.sinks().stream(), (admin, tables) -> {
            Set<String> existing = existing(admin);
            for (PlannedTable table : tables) {
                for (String topic : KafkaOptions.topics(table.options())) {
                    if (!existing.contains(topic)) {
                        create(
                                admin,
                                new NewTopic(topic, Optional.empty(), Optional.empty())
                                        .configs(table.keyedChangelog() ? KEYED_CHANGELOG : Map.of()));
                    }
                }
            }
            return List.of();
        });
    }

    private static Set<String> existing(Admin admin) throws ExecutionException {
        return requireNonNull(
                Uninterruptibles.getUninterruptibly(admin.listTopics().names()));
    }

    private static void create(Admin admin, NewTopic topic) throws ExecutionException {
        try {
            Uninterruptibles.getUninterruptibly(
                    admin.createTopics(List.of(topic)).all());
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    private static List<Problem> onEachCluster(Stream<PlannedTable> tables, ClusterCall call) {
        List<Problem> problems = new ArrayList<>();
        tables.filter(table -> KafkaOptions.isKafka(table.options()))
                .collect(groupingBy(Topics::adminProperties))
                .forEach((properties, onCluster) -> {
                    try (Admin admin = Admin.create(properties)) {
                        problems.addAll(call.run(admin, onCluster));
                    } catch (ExecutionException | KafkaException e) {
                        problems.add(KafkaErrors.explain(e).orElseThrow(() -> new IllegalStateException(e)));
                    }
                });
        return problems;
    }

    private static Map<String, Object> adminProperties(PlannedTable table) {
        Map<String, Object> properties = new HashMap<>(KafkaOptions.clientProperties(table.options()));
        properties.remove("group.id");
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        return properties;
    }
}
