package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.tailrace.testbed.Await;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Ends the writes, and holds every output against MySQL and against what was written. */
record Verdict(Rig rig) {
    private static final Duration SETTLING = Duration.ofSeconds(45);

    /** Throws at the first thing that is wrong. */
    void reach() throws Exception {
        rig.all().forEach(Subject::streaming);
        rig.traffic.stop();
        rig.mysql.catchUp();
        for (Subject subject : rig.capturing()) {
            eventually(() -> checkTopic(subject));
        }
        eventually(this::checkTotals);
        eventually(this::checkLakes);
        for (Subject subject : rig.all()) {
            // Whatever is still on its way must not spoil them.
            checkState(subject.service().process().terminate() == 0, "%s did not stop cleanly", subject);
            List<String> alarms = subject.alarms();
            checkState(alarms.isEmpty(), "%s needed a person: %s", subject, alarms);
        }
        rig.capturing().forEach(this::checkTopic);
        checkTotals();
        checkLakes();
    }

    private void checkTopic(Subject subject) {
        List<ConsumerRecord<String, String>> messages = rig.kafka.read("shop." + subject);
        Map<String, Integer> partitions = new HashMap<>();
        for (ConsumerRecord<String, String> message : messages) {
            checkState(
                    partitions.computeIfAbsent(message.key(), key -> message.partition()) == message.partition(),
                    "the key %s of %s is in two partitions",
                    message.key(),
                    subject);
        }
        rig.journal(subject).check(Lists.transform(messages, ConsumerRecord::value));
    }

    private void checkTotals() throws Exception {
        rig.mysql.catchUp();
        checkState(
                rig.story.keptTotals().equals(rig.story.computedTotals()),
                "the totals are %s, and should be %s",
                rig.story.keptTotals(),
                rig.story.computedTotals());
    }

    private void checkLakes() throws Exception {
        Multiset<String> expected = HashMultiset.create(Stream.concat(
                        rig.mysql.primary().rows("SELECT * FROM shop.orders").stream()
                                .map(row -> "{\"id\":%s,\"region\":\"%s\",\"amount\":%s}".formatted(row.toArray())),
                        rig.kafka.read("shop.orders").stream()
                                .map(message ->
                                        "{\"part\":%d,\"place\":%d}".formatted(message.partition(), message.offset())))
                .toList());
        Multiset<String> found =
                HashMultiset.create(rig.onLakes("SELECT * FROM orders_lake; SELECT part, place FROM message_log;")
                        .sql());
        checkState(
                found.equals(expected),
                "the lakes lack %s, and have %s too many",
                Iterables.limit(Multisets.difference(expected, found), 5),
                Iterables.limit(Multisets.difference(found, expected), 5));
    }

    private static void eventually(ThrowingRunnable<Exception> check) throws Exception {
        for (long deadline = System.nanoTime() + SETTLING.toNanos();
                System.nanoTime() < deadline;
                Await.sleep(Duration.ofSeconds(1))) {
            try {
                check.run();
                return;
            } catch (IllegalStateException notYet) {
                // The last try says what is wrong.
            }
        }
        check.run();
    }
}
