package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.peers.Peers;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.text.StringSubstitutor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stock Flink reads what this service writes, and this service reads what Debezium writes. */
final class PeersIT {
    private static final String COLUMNS =
            "id INT, city STRING, amount DECIMAL(12, 2), sold TIMESTAMP(3), due DATE, PRIMARY KEY (id) NOT ENFORCED";
    private static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1");

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR(20), amount DECIMAL(12, 2), sold DATETIME(3), due DATE)",
                "INSERT INTO t VALUES (1, 'oslo', 300, '2026-01-31 10:00:00.25', '2026-02-01'), (2, 'oslo', -0.05, '2026-01-31', NULL), (3, 'bodø', 7, NULL, NULL)");
    }

    @Test
    void kafkaConnectReadsTheSchemaWrapper() throws Exception {
        Service capture = servers.tableMode("t")
                .with("TAILRACE_KAFKA_FORMAT", "connect-json")
                .start()
                .await("STREAMING");
        servers.sql("SET sql_log_bin = 0", "UPDATE t SET amount = 350 WHERE id = 1");
        assertThat(capture.repair().path("different").asInt()).isEqualTo(1);

        Child connect = Peers.connect(servers.scratch, servers.messages("t", 4), QUICK_JVM);
        assertThat(connect.exitCode()).as(connect.output()).isZero();
        assertThat(connect.output())
                .contains(
                        "row Struct{id=2} Struct{id=2,city=oslo,amount=-0.05,sold=2026-01-31 00:00:00,__op=r,__table=t}")
                .contains(
                        "row Struct{id=1} Struct{id=1,city=oslo,amount=350.00,sold=2026-01-31 10:00:00.25,due=2026-02-01,__op=u,__table=t}");
        servers.awaitView(
                servers.run(Scripts.topic("t", COLUMNS, "debezium-json")
                        + "SELECT COUNT(*) AS n, SUM(amount) AS s FROM t;"),
                "query1",
                "{n:3,s:356.95}");
    }

    @Test
    void stockFlinkReadsEachFormat() throws Exception {
        List<String> topics = List.of("full", "pairs", "upserts");
        String tables = Scripts.topic("full", COLUMNS, "debezium-json")
                + Scripts.topic("pairs", COLUMNS, "debezium-json")
                + Scripts.upsertTopic("upserts", COLUMNS);
        servers.tableMode("t")
                .with("TAILRACE_KAFKA_TOPIC", servers.topic("full"))
                .start()
                .await("STREAMING");
        servers.run(Scripts.captured("t", COLUMNS) + tables
                + "INSERT INTO pairs SELECT * FROM t; INSERT INTO upserts SELECT * FROM t;");
        change();

        StringBuilder script = new StringBuilder(
                tables.replace("'debezium-json'", "'debezium-json', 'scan.startup.mode' = 'earliest-offset'"));
        for (String topic : topics) {
            servers.sql("CREATE TABLE from_" + topic + " LIKE t");
            script.append(Scripts.target("from_" + topic, COLUMNS))
                    .append("INSERT INTO from_%1$s SELECT * FROM `%1$s`;\n".formatted(topic));
        }
        Peers.stockFlink(
                servers.scratch,
                StringSubstitutor.replace(
                        script,
                        Map.of(
                                "DB",
                                servers.database,
                                "KAFKA_SERVERS",
                                servers.kafka.servers(),
                                "MYSQL_HOST",
                                MySql.HOST,
                                "MYSQL_PORT",
                                servers.mysql.port(),
                                "MYSQL_USER",
                                "root",
                                "MYSQL_PASSWORD",
                                "")),
                QUICK_JVM);

        for (String topic : topics) {
            servers.awaitRows(
                    "SELECT * FROM ${DB}.from_" + topic, servers.mysql.rows("SELECT * FROM " + servers.topic("t")));
        }
    }

    /** Debezium is killed before it has stored an offset, so it publishes everything a second time. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void totalsFromDebeziumAreRight(boolean withSchema) throws Exception {
        // Debezium locks every table of the server.
        servers.ownMySql(Optional.empty());
        servers.mysql.allowWrites(servers.database);
        createTable();
        servers.kafka.create(servers.topic("t"), 3);
        debezium(withSchema, 3).kill();
        debezium(withSchema, 6);
        change();
        String totals = "SELECT city, SUM(amount), MAX(sold), MAX(due) FROM %s GROUP BY city";
        servers.run(Scripts.topic("t", COLUMNS, "debezium-json")
                + Scripts.target(
                        "sums",
                        "city STRING, amount DECIMAL(20, 2), sold TIMESTAMP(3), due DATE, PRIMARY KEY (city) NOT ENFORCED")
                + "INSERT INTO sums " + totals.formatted("t"));

        servers.awaitRows(
                "SELECT * FROM ${DB}.sums ORDER BY city",
                servers.mysql.rows(totals.formatted(servers.topic("t")) + " ORDER BY city"));
        servers.messages("t", 10);
        assertThat(servers.kafka.readWithTombstones(servers.topic("t")))
                .map(ConsumerRecord::value)
                .containsNull()
                .anyMatch(value -> value != null && value.startsWith("{\"schema\"") == withSchema);
    }

    private Child debezium(boolean withSchema, int messages) throws IOException {
        Child peer = Peers.debezium(
                servers.scratch,
                servers.mysql,
                servers.kafka,
                servers.scratch.directory("debezium"),
                Map.of(
                        "topic", servers.topic("t"),
                        "table.include.list", servers.topic("t"),
                        "key.converter.schemas.enable", String.valueOf(withSchema),
                        "value.converter.schemas.enable", String.valueOf(withSchema)),
                QUICK_JVM);
        peer.await(
                "Debezium has published",
                RealServers.PATIENCE,
                () -> servers.kafka.read(servers.topic("t")).size() == messages);
        return peer;
    }

    private void change() throws SQLException {
        servers.sql(
                "UPDATE t SET amount = 12.34 WHERE id = 1",
                "UPDATE t SET id = 4, city = 'bergen' WHERE id = 2",
                "DELETE FROM t WHERE id = 3");
    }
}
