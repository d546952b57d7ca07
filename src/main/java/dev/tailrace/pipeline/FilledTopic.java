package dev.tailrace.pipeline;

import com.google.common.hash.Hashing;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.compare.TopicRows;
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
import dev.tailrace.settings.Settings;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;

/** The topic that copies the table, for a pipeline that has no state. Its messages may call for a repair. */
final class FilledTopic {
    private static final int MOST_KEYS_COUNTED = 100_000;

    private FilledTopic() {}

    /** A repair would delete the other writers' rows, so a shared topic is sent a plain snapshot. */
    static boolean needsRepair(Plan plan, Claims claims) {
        return !has(Claims.Standing.SHARED, plan, claims) && StartingPoint.needsRepair(plan);
    }

    /**
     * A topic that names no owner may still have one, from before there were registers. It is taken for ours only if
     * the brokers remember that we wrote it, or if most of its rows are the table's.
     */
    static Optional<Problem> refusal(Definition definition, Claims claims, Path scratch) {
        Plan plan = definition.plan();
        if (!has(Claims.Standing.UNCLAIMED, plan, claims) || !StartingPoint.needsRepair(plan)) {
            return Optional.empty();
        }
        CopiedTable copied = plan.copiedTable().orElseThrow();
        TopicCopy topic = copied.topic();
        Settings settings = definition.settings();
        if (settings.outputs().takeOver().contains(topic.topic())
                || topic.wasWrittenBy(PlanContext.labelOf(Version1Ids.pipelineId(settings.name(), plan.tables())))) {
            return Optional.empty();
        }
        try {
            Comparison found = copied.verification().run(scratch, 0, position -> {});
            long foreign = found.extra() + found.different();
            return Optional.of(new Problem(
                            ErrorCode.OUTPUT_OWNED,
                            "the topic %s names no owner, and %d of its rows, which is most of them, are not the table's"
                                    .formatted(topic.topic(), foreign),
                            "give this pipeline a topic of its own. To replace those rows with the table's, set TAILRACE_TAKE_OVER=%1$s. If its writer has other keys, set TAILRACE_SHARED_OUTPUTS=%1$s for both"
                                    .formatted(topic.topic())))
                    .filter(refusal -> foreign > 0 && 2 * foreign > rowsIn(topic));
        } catch (KafkaException e) {
            throw KafkaErrors.explain(e).orElseThrow().toException();
        }
    }

    private static boolean has(Claims.Standing standing, Plan plan, Claims claims) {
        return plan.copiedTable()
                .filter(copied ->
                        claims.standing(TopicRegister.KIND, copied.topic().topic()) == standing)
                .isPresent();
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
