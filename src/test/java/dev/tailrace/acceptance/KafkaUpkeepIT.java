package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What brokers and their operators do to a topic over time: partitions, compaction and retention. */
final class KafkaUpkeepIT {
    private static final String COLUMNS = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String TOTAL = "SELECT COUNT(*) AS c, SUM(n) AS n FROM t;";

    /** The week, in a moment. */
    private static final Map<String, String> HASTY =
            Map.of("min.compaction.lag.ms", "0", "max.compaction.lag.ms", "100", "delete.retention.ms", "100");

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                Scripts.numbered("INSERT INTO t SELECT n, 1 FROM numbers", 100));
    }

    @Test
    void keysStayInTheirPartitionsWhenMoreAreAdded() throws Exception {
        Service service = servers.tableMode("t").start().await("STREAMING");
        servers.kafka.addPartitions(servers.topic("t"), 3);
        service.pause().resume();
        servers.sql("UPDATE t SET n = 2");
        assertKeysStay(200);

        // Without a register, as before there were any, the messages tell.
        service.stop();
        servers.kafka.delete(TopicRegister.topicFor(servers.topic("t")).name());
        service.start();
        servers.sql("DELETE FROM t WHERE id > 50");
        assertKeysStay(250);
        servers.awaitEqual("t");
    }

    @Test
    void keysThatHaveMovedAlreadyStopItUntilTheTopicIsDeleted() throws Exception {
        Service service = servers.tableMode("t").start().await("STREAMING");
        service.stop();
        servers.kafka.delete(TopicRegister.topicFor(servers.topic("t")).name());
        servers.kafka.addPartitions(servers.topic("t"), 3);
        servers.kafka.write(servers.messages("t", 100).stream()
                .map(message -> new ProducerRecord<>(message.topic(), message.key(), message.value())));

        assertThat(List.of(service.check(), service.runToItsEnd()))
                .allSatisfy(outcome -> assertThat(outcome.output()).contains("have moved", "fix: delete the topic"));

        servers.kafka.delete(servers.topic("t"));
        service.start().await("STREAMING");
        servers.awaitEqual("t");
    }

    @Test
    void aTombstoneFollowsEachDeleteAndNoUpdateInEveryFormat() throws Exception {
        servers.sql("DELETE FROM t WHERE id > 3");
        for (String format : List.of("debezium-json", "changelog-json")) {
            servers.tableMode("t")
                    .with("TAILRACE_KAFKA_FORMAT", format)
                    .with("TAILRACE_KAFKA_TOPIC", servers.topic(format))
                    .start()
                    .await("STREAMING");
        }
        servers.run(Scripts.captured("t", COLUMNS)
                + Scripts.topic("pairs", COLUMNS, "debezium-json")
                + Scripts.topic("filtered", COLUMNS, "changelog-json")
                + Scripts.topic("full", COLUMNS, "debezium-json", "'debezium-json.envelope' = 'full'")
                + """
                INSERT INTO pairs SELECT * FROM t;
                INSERT INTO filtered SELECT * FROM t WHERE n > 0;
                INSERT INTO `full` SELECT * FROM t WHERE n > 0;
                """);

        servers.sql(
                "DELETE FROM t WHERE id = 1; UPDATE t SET n = 2 WHERE id = 2; UPDATE t SET n = 0 WHERE id = 3; DELETE FROM t WHERE id = 3");

        for (String topic : List.of("debezium-json", "changelog-json", "pairs", "filtered", "full")) {
            Awaitility.await().untilAsserted(() -> {
                List<ConsumerRecord<String, String>> messages = servers.kafka.readWithTombstones(servers.topic(topic));
                Map<String, String> newest = new HashMap<>();
                messages.forEach(message -> newest.put(message.key(), message.value()));
                assertThat(messages)
                        .as(topic)
                        .filteredOn(message -> message.value() == null)
                        .map(ConsumerRecord::key)
                        .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":3}");
                assertThat(Maps.filterValues(newest, Objects::nonNull)).containsOnlyKeys("{\"id\":2}");
            });
        }
        Service reader = servers.run(Scripts.topic("pairs", "id INT, n INT", "debezium-json")
                + Scripts.topic("filtered", COLUMNS, "changelog-json")
                + "SELECT * FROM pairs; SELECT * FROM filtered;");
        servers.awaitView(reader, "pairs", "{id:2,n:2}");
        servers.awaitView(reader, "filtered", "{id:2,n:2}");
    }

    @Test
    void aDeletedRowLeavesTheTopicAndAReaderThatMissedItStops() throws Exception {
        servers.tableMode("t").start().await("STREAMING");
        String script = Scripts.topic("t", COLUMNS, "debezium-json") + TOTAL;
        Service away = servers.run(script);
        servers.awaitView(away, "query1", "{c:100,n:100}");
        away.pause();

        servers.kafka.configure(servers.topic("t"), HASTY);
        servers.sql("DELETE FROM t WHERE id > 60");
        Await.until("nothing is left of those rows", RealServers.PATIENCE, () -> {
            // A broker closes a segment when it is written to.
            servers.sql("UPDATE t SET n = 3 - n");
            Await.sleep(Duration.ofMillis(400));
            return servers.kafka.readWithTombstones(servers.topic("t")).stream()
                    .allMatch(message -> Fold.parse(message.key()).path("id").asInt() <= 60);
        });

        RealServers.assertStops(away.resume(), "TOPIC_GAP", "deletes may be missing from " + servers.topic("t"));
        servers.sql("UPDATE t SET n = 5");
        servers.awaitView(servers.run(script), "query1", "{c:60,n:300}");
    }

    @Test
    void aReaderMayBeAwayWhileNothingIsWritten() throws Exception {
        servers.tableMode("t").start().await("STREAMING");
        servers.kafka.configure(
                servers.topic("t"), Map.of("min.compaction.lag.ms", "0", "delete.retention.ms", "3000"));
        Service reader = servers.run(Scripts.topic("t", COLUMNS, "debezium-json") + TOTAL);
        servers.awaitView(reader, "query1", "{c:100,n:100}");
        Await.sleep(Duration.ofSeconds(1));
        reader.pause();

        Await.sleep(Duration.ofSeconds(4));
        reader.resume().await("STREAMING");
        servers.sql("DELETE FROM t WHERE id > 60");

        servers.awaitView(reader, "query1", "{c:60,n:60}");
    }

    @Test
    void withoutItsBeginningAChangelogIsRefusedAndEventsAreRead() throws Exception {
        String topic = servers.topic("t");
        Instant kept = Instant.now().minusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);
        servers.kafka.create(topic, 1);
        servers.kafka.write(IntStream.range(0, 3)
                .mapToObj(id -> new ProducerRecord<>(
                        topic,
                        0,
                        kept.plusSeconds(id - 1).toEpochMilli(),
                        "{\"id\":" + id + "}",
                        "{\"id\":" + id + ",\"n\":1}")));
        servers.kafka.call(
                admin -> admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                        .all());

        Service changelog = servers.service().script("job.sql", Scripts.upsertTopic("t", COLUMNS) + TOTAL);
        assertThat(changelog.check().output()).contains("[TOPIC_GAP]");
        RealServers.assertStops(changelog.start(), "TOPIC_GAP", "the beginning of the changelog " + topic);

        Service events = servers.run(Scripts.topic("t", "id INT, n INT", "json") + TOTAL);
        servers.awaitView(events, "query1", "{c:2,n:2}");
        events.pause().resume().await("STREAMING");
        assertThat(events.status().path("readSince").path(topic).asText()).isEqualTo(kept.toString());
    }

    private void assertKeysStay(int changes) {
        servers.messages("t", changes);
        assertThat(servers.kafka.readWithTombstones(servers.topic("t")).stream()
                        .map(message -> message.key() + message.partition())
                        .distinct())
                .hasSize(100);
    }
}
