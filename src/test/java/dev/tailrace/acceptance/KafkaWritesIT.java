package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class KafkaWritesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGTEXT)", "INSERT INTO t VALUES (1, 0, NULL)");
    }

    /** K1. */
    @Test
    void aRowsChangesStayInOnePartitionAndInOrder() throws Exception {
        servers.tableMode("t").with("TAILRACE_KAFKA_FORMAT", "upsert").start().await("STREAMING");
        servers.sql("UPDATE t SET n = n + 1;".repeat(3000) + "DELETE FROM t");

        List<ConsumerRecord<String, String>> messages = servers.messages("t", 3002);
        assertThat(messages)
                .extracting(ConsumerRecord::partition)
                .containsOnly(messages.get(0).partition());
        assertThat(messages)
                .extracting(ConsumerRecord::value)
                .isEqualTo(IntStream.rangeClosed(0, 3001)
                        .mapToObj(n -> n > 3000 ? null : "{\"id\":1,\"n\":" + n + ",\"body\":null}")
                        .toList());
    }

    /** K3. */
    @Test
    void aTransactionThatTimedOutIsNoticedAndMadeGood() throws Exception {
        Service service = killedBeforeItsCommit("'properties.transaction.timeout.ms' = '10000'");
        Await.until(
                "Kafka has given it up",
                RealServers.PATIENCE,
                () -> openTransactions().isEmpty());
        assertThat(servers.kafka.read(servers.topic("t_copy"))).hasSize(1);

        service.start().await("STREAMING");
        assertThat(service.log()).contains("TOPIC_BEHIND");
        assertThat(servers.changes("t_copy", 2)).containsExactlyInAnyOrder("r {id:1,n:0}", "c {id:2,n:0}");
    }

    /** Until such a transaction times out, the repair cannot read the topic to its end. */
    @Test
    void aRepairDoesNotWaitForALaterTransactionUnderASavedId() throws Exception {
        Service service = killedBeforeItsCommit();
        String savedId = Iterables.getOnlyElement(openTransactions());
        try (KafkaProducer<String, String> laterRun = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        servers.kafka.servers(),
                        "transactional.id",
                        savedId,
                        "transaction.timeout.ms",
                        900_000),
                new StringSerializer(),
                new StringSerializer())) {
            laterRun.initTransactions();
            laterRun.beginTransaction();
            laterRun.send(new ProducerRecord<>(servers.topic("t_copy"), "{\"id\":2}", "never committed"))
                    .get();

            service.start().await("STREAMING");
            assertThat(servers.changes("t_copy", 2)).containsExactlyInAnyOrder("r {id:1,n:0}", "c {id:2,n:0}");
        }
    }

    /** K3. */
    @Test
    void anOlderSavepointDoesNotPublishTwice() throws Exception {
        Service first = servers.tableMode("t").start().await("STREAMING");
        String savepoint = first.savepoint();
        servers.sql("INSERT INTO t VALUES (2, 0, NULL)");
        servers.messages("t", 2);
        first.stop();

        RealServers.assertStops(
                servers.tableMode("t")
                        .with("TAILRACE_FLINK_OPTIONS_EXECUTION_STATE_RECOVERY_PATH", savepoint)
                        .start(),
                "TOPIC_AHEAD",
                "twice");
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(2);
    }

    @Test
    void lostStateDoesNotPublishTwiceWhereNoRepairCanTell() throws Exception {
        String script = Scripts.captured("t", "id INT, PRIMARY KEY (id) NOT ENFORCED")
                + Scripts.topic("odd", "id INT", "changelog-json")
                + "INSERT INTO odd SELECT id FROM t WHERE MOD(id, 2) = 1;";
        servers.run(script).stop();

        Service second = servers.service().script("job.sql", script).start();
        RealServers.assertStops(second, "TOPIC_AHEAD", "lost its state");
        assertThat(servers.kafka.read(servers.topic("odd"))).hasSize(1);

        servers.kafka.delete(servers.topic("odd"));
        second.resume().await("STREAMING");
        assertThat(servers.messages("odd", 1)).hasSize(1);
    }

    /** K5. Flink sends a delete and an insert when an outer join finds a partner. */
    @Test
    void anOuterJoinWritesNoFalseTombstone() throws Exception {
        servers.kafka.create(servers.topic("notes"), 1);
        servers.run(Scripts.captured("t", "id INT, PRIMARY KEY (id) NOT ENFORCED")
                + Scripts.upsertTopic("notes", "id INT, note STRING, PRIMARY KEY (id) NOT ENFORCED")
                + Scripts.upsertTopic("joined", "id INT, note STRING, PRIMARY KEY (id) NOT ENFORCED")
                + "INSERT INTO joined SELECT t.id, note FROM t LEFT JOIN notes ON t.id = notes.id;");
        servers.messages("joined", 1);
        servers.kafka.write(servers.topic("notes"), "{\"id\":1}", "{\"id\":1,\"note\":\"a\"}");
        assertThat(servers.values("joined", 2))
                .containsExactly("{\"id\":1,\"note\":null}", "{\"id\":1,\"note\":\"a\"}");
    }

    @Test
    void aTopicThatWillNeverTakeTheMessagesStopsIt() throws Exception {
        servers.kafka.create(servers.topic("keyless"), 1, Map.of("cleanup.policy", "compact"));
        servers.kafka.create(servers.topic("events"), 1);
        servers.kafka.write(servers.topic("events"), null, "{\"n\":1}");
        Service service = servers.service()
                .script(
                        "job.sql",
                        Scripts.topic("events", "n INT", "json") + Scripts.topic("keyless", "n INT", "json")
                                + "INSERT INTO keyless SELECT * FROM events;")
                .start();
        RealServers.assertStops(service, "KAFKA_REFUSED", "key");
    }

    /** K4. */
    @Test
    void aLargeRowIsDeliveredOnceTheTopicAllowsIt() throws Exception {
        byte[] noise = new byte[3 << 19];
        new Random(1).nextBytes(noise);
        Service service = servers.tableMode("t").start().await("STREAMING");
        servers.sql("INSERT INTO t VALUES (2, 0, '" + HexFormat.of().formatHex(noise) + "')");

        RealServers.assertStops(service, "MESSAGE_TOO_LARGE", "{\"id\":2} has 3145");
        servers.kafka.configure(servers.topic("t"), Map.of("max.message.bytes", "4000000"));
        service.resume();
        servers.awaitEqual("t");
    }

    private List<String> openTransactions() {
        return servers.kafka.call(admin -> admin.listTransactions().all()).stream()
                .filter(transaction -> transaction.state() == TransactionState.ONGOING)
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith(servers.database + "-"))
                .toList();
    }

    /** Its newest checkpoint holds the row with id 2, in a transaction on {@code t_copy} that is still open. */
    private Service killedBeforeItsCommit(String... sinkOptions) throws Exception {
        String columns = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
        // A savepoint is a complete checkpoint that Flink does not commit.
        ServiceProcess service = servers.processes()
                .service()
                .script(
                        "job.sql",
                        "SET execution.checkpointing.interval=5min;" + Scripts.captured("t", columns)
                                + Scripts.topic(
                                        "t_copy",
                                        columns,
                                        "debezium-json",
                                        ObjectArrays.concat(
                                                "'debezium-json.envelope' = 'full', 'sink.transactional-id-prefix' = '${DB}'",
                                                sinkOptions))
                                + "INSERT INTO t_copy SELECT * FROM t;")
                .start()
                .await("STREAMING");
        servers.sql("INSERT INTO t VALUES (2, 0, NULL)");
        Await.until(
                "the row is read",
                RealServers.PATIENCE,
                () -> service.status().at("/counts/source/c").asInt() == 1);
        Path savepoint = Path.of(
                service.call("POST", "/pipeline/savepoints").path("path").asText());
        service.process().kill();
        Files.move(savepoint, service.stateDirectory().resolve("checkpoints").resolve(savepoint.getFileName()));
        return service.inProcess();
    }
}
