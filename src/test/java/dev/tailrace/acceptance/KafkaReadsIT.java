package dev.tailrace.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class KafkaReadsIT {
    private static final String KEYED = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    /** K2, K5, K7 and K9. */
    @Test
    void aKeyedChangelogIsRightAfterCompactionRepeatsAndAborts() throws Exception {
        String topic = servers.topic("log");
        servers.kafka.create(
                topic, 1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        servers.kafka.write(topic, key(1), change("+I", 1, 1), change("-U", 1, 1), change("+U", 1, 10));
        servers.kafka.write(topic, key(2), change("+I", 2, 2), change("-D", 2, 2));
        Await.until("the topic is compacted", RealServers.PATIENCE, () -> {
            servers.kafka.write(topic, key(9), (String) null);
            return servers.kafka.read(topic).get(0).offset() == 2
                    && servers.kafka.read(topic).get(1).offset() == 4;
        });
        Service service = servers.run(Scripts.topic(
                        "log",
                        "seen BIGINT METADATA FROM 'offset' VIRTUAL, " + KEYED,
                        "changelog-json",
                        "'properties.group.id' = '${DB}'",
                        "'scan.startup.mode' = 'group-offsets'")
                + "SELECT COUNT(*) AS c, SUM(n) AS n, COUNT(DISTINCT seen) AS offsets FROM `log`;");
        servers.awaitView(service, "query1", "{c:1,n:10,offsets:1}");

        try (KafkaProducer<String, String> killed = new KafkaProducer<>(
                Map.of("bootstrap.servers", servers.kafka.servers(), "transactional.id", topic),
                new StringSerializer(),
                new StringSerializer())) {
            killed.initTransactions();
            killed.beginTransaction();
            killed.send(new ProducerRecord<>(topic, key(8), change("+I", 8, 8000)))
                    .get();
            killed.abortTransaction();
        }
        for (int replay = 0; replay < 2; replay++) {
            servers.kafka.write(topic, key(3), change("+I", 3, 3), change("-U", 3, 3), change("+U", 3, 300));
        }
        servers.kafka.write(topic, key(4), change("+I", 4, 4), change("+I", 4, 4));
        servers.awaitView(service, "query1", "{c:3,n:314,offsets:3}");

        // Only the tombstone is left of one delete. The other row has left a WHERE, so no +U follows.
        servers.kafka.write(topic, key(1), (String) null);
        servers.kafka.write(topic, key(4), change("-U", 4, 4));
        servers.awaitView(service, "query1", "{c:1,n:300,offsets:1}");
    }

    /** K6. Markers of transactions that retention takes are no gap; a message is. */
    @Test
    void stopsWhereRetentionHasPassedIt() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
        servers.kafka.create(servers.topic("t"), 1);
        servers.tableMode("t").start().await("STREAMING");
        Service reader = servers.run(Scripts.topic("t", KEYED, "debezium-json") + "SELECT * FROM t;");
        servers.awaitView(reader, "t", "{id:1,n:1}");

        reader.pause();
        deleteAllMessages();
        reader.resume();
        servers.sql("INSERT INTO t VALUES (2, 2)");
        servers.awaitView(reader, "t", "{id:1,n:1}", "{id:2,n:2}");

        reader.pause();
        servers.sql("INSERT INTO t VALUES (3, 3)");
        servers.messages("t", 2);
        deleteAllMessages();
        RealServers.assertStops(reader.resume(), "TOPIC_GAP", servers.topic("t") + "-0");
    }

    @Test
    void stopsAtATopicThatWasReplacedAndFilledAgain() throws Exception {
        String topic = servers.topic("events");
        servers.kafka.create(topic, 1);
        servers.kafka.write(topic, null, "{\"n\":1}");
        Service reader = servers.run(Scripts.topic("events", "n INT", "json") + "SELECT SUM(n) AS n FROM events;");
        servers.awaitView(reader, "query1", "{n:1}");
        reader.pause();
        servers.kafka.call(admin -> admin.deleteTopics(List.of(topic)).all());
        servers.kafka.create(topic, 1);
        servers.kafka.write(topic, null, "{\"n\":10}", "{\"n\":20}");
        RealServers.assertStops(reader.resume(), "TOPIC_GAP", "was deleted");
    }

    @Test
    void aTotalWithTheTimeOfDayStaysOneRow() throws Exception {
        servers.kafka.create(servers.topic("events"), 1);
        Service reader = servers.run(Scripts.topic("events", "n INT", "json")
                + "SELECT SUM(n) AS n, CURRENT_TIMESTAMP AS seen FROM events;");
        for (int sum = 1; sum <= 2; sum++) {
            int expected = sum;
            servers.kafka.write(servers.topic("events"), null, "{\"n\":1}");
            Await.until(
                    "the view has it",
                    RealServers.PATIENCE,
                    () -> reader.view("query1").at("/rows/0/n").asInt() == expected);
        }
        assertThat(reader.view("query1").path("total").asInt()).isEqualTo(1);
    }

    /** K8. */
    @Test
    void anUnreadableMessageStopsItOrIsRejected() throws Exception {
        String topic = servers.topic("events");
        servers.kafka.create(topic, 1);
        servers.kafka.write(topic, "k", "{\"n\":1}", "{oops", "{\"n\":\"abc\"}", null, "{\"n\":2}");
        String select = "SELECT SUM(n) AS n FROM events;";
        ServiceProcess service =
                servers.processes().service().script("job.sql", Scripts.topic("events", "n INT", "json") + select);
        Service strict = service.inProcess().start();
        RealServers.assertStops(strict, "RECORD_UNREADABLE", topic + ", partition 0, at offset 1");
        strict.stop();

        service.script(
                        "job.sql",
                        Scripts.topic("events", "n INT", "json", "'json.ignore-parse-errors' = 'true'") + select)
                .start()
                .await("STREAMING");
        servers.awaitView(service, "query1", "{n:3}");
        List<ConsumerRecord<String, String>> rejected = servers.messages("events.rejected", 2);
        assertThat(rejected).extracting(ConsumerRecord::value).containsExactly("{oops", "{\"n\":\"abc\"}");
        assertThat(rejected.get(1).headers())
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .containsExactly(
                        "tailrace.reason=field `n` does not hold a value of type INT",
                        "tailrace.topic=" + topic,
                        "tailrace.partition=0",
                        "tailrace.offset=2");
        assertThat(service.status()
                        .at("/counts/rejected")
                        .path(topic + ".rejected")
                        .asInt())
                .isEqualTo(2);
        RestAssured.get(service.url() + "/q/metrics")
                .then()
                .body(containsString(
                        "tailrace_rejected_records_total{pipeline=\"job\",topic=\"" + topic + ".rejected\"} 2"));
    }

    @Test
    void readsUpsertsAndPicksUpNewPartitions() throws Exception {
        String topic = servers.topic("latest");
        servers.kafka.create(topic, 1);
        servers.kafka.write(topic, key(1), "{\"id\":1,\"n\":1}", null);
        servers.kafka.write(topic, key(2), "{\"id\":2,\"n\":1}", "{\"id\":2,\"n\":2}");
        Service service = servers.run(Scripts.upsertTopic("latest", KEYED, "'scan.startup.mode' = 'earliest-offset'")
                + "SELECT * FROM latest;");
        servers.awaitView(service, "latest", "{id:2,n:2}");

        servers.kafka.call(admin -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all());
        servers.kafka.write(Stream.of(new ProducerRecord<>(topic, 1, key(3), "{\"id\":3,\"n\":3}")));
        servers.awaitView(service, "latest", "{id:2,n:2}", "{id:3,n:3}");
    }

    @Test
    void aViewPastItsLimitSaysSoAndTheJobGoesOn() throws Exception {
        ServiceProcess service =
                servers.processes().service().script("job.sql", """
                CREATE TABLE many (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '100000', 'rows-per-second' = '1000000');
                SELECT * FROM many;
                SELECT n FROM many WHERE n < 5;
                """).start().await("FINISHED");

        RestAssured.get(service.url() + "/views/many")
                .then()
                .statusCode(409)
                .body("code", equalTo("VIEW_TOO_LARGE"), "detail", containsString("100,000 rows"));
        RestAssured.get(service.url() + "/views/query1?limit=2")
                .then()
                .statusCode(200)
                .body("total", equalTo(5), "rows.n", equalTo(List.of(0, 1)));
        RestAssured.get(service.url() + "/views/query1?limit=-1").then().statusCode(400);
        RestAssured.get(service.url() + "/views/nothing")
                .then()
                .statusCode(404)
                .body("fix", containsString("many, query1"));
    }

    private void deleteAllMessages() {
        servers.kafka.call(admin -> admin.deleteRecords(
                        Map.of(new TopicPartition(servers.topic("t"), 0), RecordsToDelete.beforeOffset(-1)))
                .all());
    }

    private static String key(int id) {
        return "{\"id\":" + id + "}";
    }

    private static String change(String op, int id, int n) {
        return "{\"data\":{\"id\":%d,\"n\":%d},\"op\":\"%s\"}".formatted(id, n, op);
    }
}
