package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only what commits is published, however MySQL logs it. */
final class TransactionsIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTables() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, doc JSON)",
                "CREATE TABLE other LIKE t",
                "CREATE TABLE journal (n INT) ENGINE = MyISAM",
                "INSERT INTO t VALUES (1, '{\"a\": \"long enough to patch\", \"b\": 1}')",
                "INSERT INTO other SELECT * FROM t");
    }

    /** R5. */
    @Test
    void compressedTransactionsAreDelivered() throws Exception {
        servers.tableMode("t").start().await("STREAMING");
        servers.sql(
                "SET binlog_transaction_compression = ON",
                Scripts.numbered("INSERT INTO t SELECT n + 1, JSON_ARRAY(n) FROM numbers", 200),
                "UPDATE t SET doc = NULL WHERE id > 100");

        servers.awaitEqual("t");
        assertThat(servers.messages("t", 302)).hasSize(302);
    }

    /** R6. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "binlog_row_value_options = 'PARTIAL_JSON'",
                "binlog_format = 'STATEMENT'",
                "binlog_row_image = 'MINIMAL'"
            })
    void aWriteThatIsNotLoggedWholeStopsItButOnlyOnItsTable(String setting) throws Exception {
        Service service = servers.inOrder("t").start().await("STREAMING");
        String update = "UPDATE %s SET doc = JSON_SET(doc, '$.b', 2) WHERE id = 1";
        servers.sql("SET " + setting, update.formatted("other"), "INSERT INTO other SELECT id + 1, doc FROM t");
        servers.sql("INSERT INTO t VALUES (2, NULL)", "SET " + setting, update.formatted("t"));

        RealServers.assertStops(service, "BINLOG_UNUSABLE", servers.topic("t"));
        assertThat(servers.changes("t", 2)).hasSize(2).last().isEqualTo("c {id:2,doc:null}");
    }

    /** R7. */
    @Test
    void whatIsUndoneIsNotPublished() throws Exception {
        servers.ownMySql(Optional.empty());
        createTables();
        servers.sql(prepare("early", 2));
        servers.sql("FLUSH BINARY LOGS");
        Service service = servers.inOrder("t").start().await("STREAMING");
        servers.sql(prepare("undone", 90), "XA ROLLBACK 'undone'");
        servers.sql(prepare("over a restart", 6));
        servers.sql("XA COMMIT 'early'");
        servers.sql(prepare("plain", 3), "XA COMMIT 'plain'");
        servers.sql("XA START 'one'", "INSERT INTO t VALUES (4, NULL)", "XA END 'one'", "XA COMMIT 'one' ONE PHASE");
        servers.sql(
                "BEGIN",
                "INSERT INTO t VALUES (5, NULL)",
                "SAVEPOINT s",
                "INSERT INTO t VALUES (91, NULL)",
                "INSERT INTO journal VALUES (1)",
                "ROLLBACK TO S",
                "COMMIT");
        servers.sql("BEGIN", "INSERT INTO t VALUES (92, NULL)", "INSERT INTO journal VALUES (1)", "ROLLBACK");
        servers.messages("t", 5);
        service.pause().resume();
        servers.sql("XA COMMIT 'over a restart'");

        assertThat(servers.changes("t", 6))
                .map(change -> change.replaceFirst(",.*", ""))
                .containsExactly("r {id:1", "c {id:2", "c {id:3", "c {id:4", "c {id:5", "c {id:6");
    }

    /** R14, and R3's bound on memory: the transaction is larger than the heap. */
    @Test
    void aKillInsideOneHugeUpdateLosesAndRepeatsNothing() throws Exception {
        int rows = 500_000;
        servers.ownMySql(Optional.empty());
        servers.sql(
                "SET sql_log_bin = 0",
                "CREATE TABLE big (id INT PRIMARY KEY, n INT, filler VARCHAR(200))",
                Scripts.numbered("INSERT INTO big SELECT n, 0, REPEAT('x', 200) FROM numbers", rows));
        ServiceProcess service = servers.processes()
                .inOrder("big")
                .with("TAILRACE_STARTUP_MODE", "latest-offset")
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Xmx160m")
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "200ms")
                .start()
                .await("STREAMING");
        servers.sql("UPDATE big SET n = 1");

        try (KafkaConsumer<String, String> reader = servers.kafka.reader(servers.topic("big"))) {
            int seen = 0;
            for (long deadline = System.nanoTime() + 2 * RealServers.PATIENCE.toNanos();
                    seen < rows && System.nanoTime() < deadline; ) {
                for (ConsumerRecord<String, String> message : reader.poll(Duration.ofMillis(50))) {
                    assertThat(message.key()).isEqualTo("{\"id\":" + ++seen + "}");
                    if (seen == 1) {
                        assertThat(service.status().at("/counts/source/u").asInt())
                                .isLessThan(rows);
                        service.process().kill();
                        service.start();
                    }
                }
            }
            assertThat(seen).isEqualTo(rows);
            service.pause();
            assertThat(reader.poll(Duration.ofSeconds(1))).isEmpty();
        }
    }

    private static String prepare(String name, int id) {
        return "XA START '%1$s'; INSERT INTO t VALUES (%2$d, NULL); XA END '%1$s'; XA PREPARE '%1$s'"
                .formatted(name, id);
    }
}
