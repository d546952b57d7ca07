package dev.tailrace.pipeline;

import com.google.common.hash.Hashing;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaErrors;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.connector.owner.Claims;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.plan.CopiedTable;
import dev.tailrace.plan.Plan;
import dev.tailrace.plan.identity.Version1Ids;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;

/** What a pipeline with no state makes of the messages that its topics have already. */
final class FilledTopic {
    private static final int MOST_KEYS_COUNTED = 100_000;

    private FilledTopic() {}

    /** A repair would delete the other writers' rows, so a shared topic is sent a plain snapshot. */
    static boolean needsRepair(Plan plan, Claims claims) {
        return plan.copiedTable()
                        .filter(copied -> claims.standing(
                                        TopicRegister.KIND, copied.topic().topic())
                                != Claims.Standing.SHARED)
                        .isPresent()
                && StartingPoint.needsRepair(plan);
    }

    /** A changelog that names no owner may still have one, from before there were registers. */
    static List<Problem> refusals(Definition definition, Claims claims, Path scratch) {
        return definition
                .plan()
                .tables()
                .askEachSink(sink -> sink.topics().stream()
                        .filter(topics -> sink.updating() || sink.keyedChangelog())
                        .flatMap(topics -> topics.names().stream()
                                .filter(topic -> claims.standing(TopicRegister.KIND, topic) == Claims.Standing.UNCLAIMED
                                        && !definition
                                                .settings()
                                                .outputs()
                                                .takeOver()
                                                .contains(topic))
                                .flatMap(topic ->
                                        whyForeign(topic, topics.clientProperties(), definition, scratch).stream()
                                                .map(reason -> new Problem(
                                                        ErrorCode.OUTPUT_OWNED,
                                                        "the topic %s names no owner, and %s".formatted(topic, reason),
                                                        "give this pipeline a topic of its own. To take this one over, set TAILRACE_TAKE_OVER=%1$s. If its writer has other keys, set TAILRACE_SHARED_OUTPUTS=%1$s for both"
                                                                .formatted(topic)))))
                        .toList());
    }

    private static Optional<String> whyForeign(
            String topic, Map<String, String> clientProperties, Definition definition, Path scratch) {
        Plan plan = definition.plan();
        String label =
                PlanContext.labelOf(Version1Ids.pipelineId(definition.settings().name(), plan.tables()));
        List<String> writers;
        try (KafkaAdmin admin = new KafkaAdmin(clientProperties)) {
            writers = admin.pastWriters(topic);
        }
        if (writers.stream().anyMatch(group -> group.contains(label))) {
            return Optional.empty();
        }
        Optional<CopiedTable> copied = plan.copiedTable()
                .filter(copy -> copy.fromSnapshot() && copy.topic().topic().equals(topic));
        return copied.isPresent()
                ? whyNotTheTable(copied.get(), scratch)
                : writers.stream()
                        .findFirst()
                        .map(group -> "another pipeline has written it, under the group " + group);
    }

    /** A repair would replace the rows, whoever wrote them. */
    private static Optional<String> whyNotTheTable(CopiedTable copied, Path scratch) {
        if (!TopicRows.hasMessages(copied.topic())) {
            return Optional.empty();
        }
        try {
            Comparison found = copied.verification().run(scratch, 0, position -> {});
            long foreign = found.extra() + found.different();
            return Optional.of("%d of its rows, which is most of them, are not the table's, and would be replaced"
                            .formatted(foreign))
                    .filter(reason -> foreign > 0 && 2 * foreign > rowsIn(copied.topic()));
        } catch (KafkaException e) {
            throw KafkaErrors.explain(e).orElseThrow().toException();
        }
    }

    /** In a large topic, from the keys whose hashes end in enough zeros. */
    private static long rowsIn(TopicCopy topic) {
        Set<Long> sample = new HashSet<>();
        AtomicLong oneIn = new AtomicLong(1);
        try (TopicRows rows = new TopicRows(topic)) {
            rows.aimAtEnd(false);
            while (rows.read((key, row) -> {
                long hash = Hashing.murmur3_128().hashBytes(key).asLong();
                if (row == null) {
                    sample.remove(hash);
                } else if (hash % oneIn.get() == 0) {
                    sample.add(hash);
                }
            })) {
                if (sample.size() > MOST_KEYS_COUNTED) {
                    oneIn.updateAndGet(rate -> 2 * rate);
                    sample.removeIf(hash -> hash % oneIn.get() != 0);
                }
            }
        }
        return sample.size() * oneIn.get();
    }
}
