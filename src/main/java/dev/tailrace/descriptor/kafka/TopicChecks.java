package dev.tailrace.descriptor.kafka;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.tailrace.connector.kafka.BrokerProbe;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicGaps;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.connector.kafka.WantedTopic;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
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
    private TopicChecks() {}

    static List<Problem> check(List<PlannedTable> sources, List<PlannedTable> sinks) {
        Set<String> written = sinks.stream()
                .flatMap(sink -> KafkaOptions.topics(sink.options()).stream())
                .collect(toSet());
        return onEachCluster(Stream.concat(sources.stream(), sinks.stream()), (admin, tables) -> {
            Tables here = new Tables(
                    tables.stream().filter(sources::contains).toList(),
                    tables.stream().filter(sinks::contains).toList());
            List<Problem> problems = checkBrokers(admin, here);
            Set<String> existing = admin.topics();
            // A topic that this client may not see looks missing.
            if (problems.isEmpty()) {
                here.sources()
                        .forEach(source -> KafkaOptions.topics(source.options()).stream()
                                .filter(topic -> !existing.contains(topic) && !written.contains(topic))
                                .forEach(topic -> problems.add(missing(topic, source))));
            }
            for (PlannedTable sink : here.sinks()) {
                for (String topic : KafkaOptions.topics(sink.options())) {
                    checkWritten(admin, topic, sink, existing, problems);
                }
            }
            return problems;
        });
    }

    static List<Problem> checkBeginnings(List<PlannedTable> sources) {
        return onEachCluster(
                sources.stream()
                        .filter(source -> KafkaOptions.isChangelog(source.options())
                                && KafkaOptions.readsFromTheStart(source.options())),
                (admin, tables) -> tables.stream()
                        .flatMap(table -> KafkaOptions.topics(table.options()).stream())
                        .filter(topic -> admin.find(topic).isPresent() && admin.isTrimmed(topic))
                        .map(TopicGaps::beginningGone)
                        .toList());
    }

    static List<Problem> createMissing(List<PlannedTable> sinks) {
        return onEachCluster(sinks.stream(), (admin, tables) -> {
            tables.forEach(table -> KafkaOptions.topics(table.options())
                    .forEach(topic -> wanted(topic, table).createIfMissing(admin)));
            return List.of();
        });
    }

    static TopicRegister registerOf(String topic, PlannedTable sink) {
        return new TopicRegister(topic, KafkaOptions.clientProperties(sink.options()), keysMustStay(sink));
    }

    private static boolean keysMustStay(PlannedTable sink) {
        return sink.keyedChangelog() && KafkaOptions.partitionsByKey(sink.options());
    }

    private static WantedTopic wanted(String topic, PlannedTable sink) {
        return sink.keyedChangelog() ? WantedTopic.keyedChangelog(topic) : WantedTopic.plain(topic, Map.of());
    }

    private static Problem missing(String topic, PlannedTable source) {
        return new Problem(
                ErrorCode.TOPIC_MISSING,
                "waiting for the topic %s, which does not exist yet".formatted(topic),
                "start the service that writes it, or create it, or correct the name",
                source.definition().locateName("topic"));
    }

    private static List<Problem> checkBrokers(KafkaAdmin admin, Tables tables) {
        TopicRights rights = new TopicRights();
        tables.sources().forEach(rights::reads);
        tables.sinks().forEach(rights::writes);
        Map<String, String> settings = admin.brokerSettings();
        try (BrokerProbe probe = new BrokerProbe(KafkaOptions.clientProperties(
                tables.all().findFirst().orElseThrow().options()))) {
            List<Problem> problems = new ArrayList<>(rights.lackingOnTopics(probe));
            if (settings.isEmpty()
                    || !settings.getOrDefault("authorizer.class.name", "").isEmpty()) {
                problems.addAll(rights.lackingOnIds(probe));
            }
            problems.addAll(tables.askEachSink(sink -> checkTransactions(sink, settings, probe)));
            return problems;
        }
    }

    private static List<Problem> checkTransactions(PlannedTable sink, Map<String, String> broker, BrokerProbe probe) {
        List<Problem> problems = new ArrayList<>();
        KafkaOptions.transactionTimeout(sink.options()).map(Duration::toMillis).ifPresent(timeout -> {
            long allowed = Long.parseLong(broker.getOrDefault("transaction.max.timeout.ms", timeout.toString()));
            if (timeout > allowed) {
                problems.add(new Problem(
                        ErrorCode.KAFKA_REFUSED,
                        "the brokers allow transactions of %d ms, and the sink asks for %d".formatted(allowed, timeout),
                        "set TAILRACE_KAFKA_PROPERTIES_TRANSACTION_TIMEOUT_MS=%d, or raise the brokers' transaction.max.timeout.ms"
                                .formatted(allowed)));
            }
            if (KafkaOptions.poolsTransactions(sink.options()) && !probe.listsTransactions()) {
                problems.add(new Problem(
                        ErrorCode.KAFKA_REFUSED,
                        "the brokers are older than Kafka 3.0, and cannot list their transactions, which writing exactly once needs",
                        "upgrade them to Kafka 3.0 or later"));
            }
        });
        return problems;
    }

    private static void checkWritten(
            KafkaAdmin admin, String topic, PlannedTable sink, Set<String> existing, List<Problem> problems) {
        WantedTopic register = TopicRegister.topicFor(topic);
        for (WantedTopic wanted : List.of(wanted(topic, sink), register)) {
            if (!existing.contains(wanted.name())) {
                wanted.refusal(admin).ifPresent(problems::add);
            }
        }
        if (existing.contains(register.name())) {
            checkRegister(admin, register.name()).ifPresent(problems::add);
        }
        if (problems.isEmpty() && existing.contains(topic) && keysMustStay(sink)) {
            try (TopicRegister opened = registerOf(topic, sink)) {
                opened.checkLayout();
            }
        }
    }

    /** Someone else may have created it. */
    private static Optional<Problem> checkRegister(KafkaAdmin admin, String name) {
        String policy = admin.topicSettings(name)
                .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        int partitions = admin.describe(name).partitions().size();
        return partitions >= 2 && policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)
                ? Optional.empty()
                : Optional.of(new Problem(
                        ErrorCode.KAFKA_REFUSED,
                        "the topic %s, which records an owner, has %d partitions and cleanup.policy=%s"
                                .formatted(name, partitions, policy),
                        "give it two partitions and cleanup.policy=compact"));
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
