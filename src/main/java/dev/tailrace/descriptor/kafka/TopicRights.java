package dev.tailrace.descriptor.kafka;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import com.google.common.base.CaseFormat;
import dev.tailrace.connector.kafka.BrokerProbe;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.acl.AclOperation;

/** The rights that a plan needs on one cluster. Create is tried out with each missing topic instead. */
final class TopicRights {
    private final Map<String, Set<AclOperation>> topics = new HashMap<>();
    private final Set<String> groups = new TreeSet<>();
    private final Set<String> transactionPrefixes = new TreeSet<>();

    void reads(PlannedTable source) {
        for (String topic : KafkaOptions.topics(source.options())) {
            need(topic, READ, true);
            need(topic, DESCRIBE_CONFIGS, KafkaOptions.isChangelog(source.options()));
        }
        Optional.ofNullable(KafkaOptions.clientProperties(source.options()).get("group.id"))
                .filter(group -> source.option("scan.startup.mode").matches("(?i)|group-offsets"))
                .ifPresent(groups::add);
    }

    void writes(PlannedTable sink) {
        boolean inTransactions = KafkaOptions.transactionTimeout(sink.options()).isPresent();
        for (String topic : KafkaOptions.topics(sink.options())) {
            need(topic, WRITE, true);
            need(topic, READ, inTransactions || sink.keyedChangelog());
            need(topic, DESCRIBE_CONFIGS, sink.keyedChangelog());
            need(TopicRegister.topicFor(topic).name(), READ, true);
            need(TopicRegister.topicFor(topic).name(), WRITE, true);
        }
        if (inTransactions) {
            transactionPrefixes.add(KafkaOptions.transactionPrefix(sink.options()));
        }
    }

    List<Problem> lackingOnTopics(BrokerProbe probe) {
        return probe.lacking(topics).entrySet().stream()
                .map(topic -> lack(
                        topic.getValue().stream()
                                .map(right -> CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, right.name()))
                                .toList(),
                        "the topic " + topic.getKey(),
                        "--topic " + topic.getKey()))
                .toList();
    }

    /** Asking makes a new cluster set up its coordinators, so this is only for one that has access rules. */
    List<Problem> lackingOnIds(BrokerProbe probe) {
        List<Problem> problems = new ArrayList<>();
        for (String group : groups) {
            if (!probe.mayUseGroup(group)) {
                problems.add(lack(List.of("Read"), "the group " + group, "--group " + group));
            }
        }
        for (String prefix : transactionPrefixes) {
            if (!probe.mayUseTransactionalId(prefix + "check")) {
                problems.add(lack(
                        List.of("Write"),
                        "the transactional ids that start with " + prefix,
                        "--resource-pattern-type prefixed --transactional-id " + prefix));
            }
            if (!probe.mayUseGroup(prefix + "check")) {
                problems.add(lack(
                        List.of("Read"),
                        "the groups that start with " + prefix,
                        "--resource-pattern-type prefixed --group " + prefix));
            }
        }
        return problems;
    }

    private void need(String topic, AclOperation right, boolean needed) {
        if (needed) {
            topics.computeIfAbsent(topic, name -> new HashSet<>()).add(right);
        }
    }

    private static Problem lack(List<String> rights, String resource, String arguments) {
        return new Problem(
                ErrorCode.KAFKA_REFUSED,
                "this client lacks %s on %s".formatted(String.join(" and ", rights), resource),
                "run kafka-acls --add --allow-principal <this client> --operation %s %s"
                        .formatted(String.join(" --operation ", rights), arguments));
    }
}
