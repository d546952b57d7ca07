package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** W12: old rows get the columns of today, judged by a total downstream that takes every message at its word. */
final class ColumnChangesIT {
    private static final int ROWS = 600;
    private static final String TOTALS = Scripts.topic("t", "id INT, n INT, channel STRING", "debezium-json")
            + Scripts.target("totals", "channel VARCHAR(9), c BIGINT, n INT, PRIMARY KEY (channel) NOT ENFORCED")
            + "INSERT INTO totals SELECT COALESCE(channel, 'none'), COUNT(*), SUM(n) FROM t GROUP BY COALESCE(channel, 'none');";
    private static final String ADD_CHANNEL = "ALTER TABLE t ADD channel VARCHAR(9) NOT NULL DEFAULT 'web'";
    private static final String LIVE_WRITES = """
            SET @id = 1 + FLOOR(RAND() * 500);
            UPDATE t SET n = n + 1 WHERE id = @id;
            DELETE FROM t WHERE id = @id + 1 AND id % 4 = 0;
            INSERT IGNORE INTO t (id, n) VALUES (GREATEST(1, @id - 7), 1);
            DO SLEEP(0.02)""";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, email VARCHAR(40))",
                Scripts.numbered("INSERT INTO t SELECT n, 1, CONCAT(n, '@example.org') FROM numbers", ROWS));
    }

    @Test
    void anAddedARenamedAndADroppedColumnReachTheOldRowsUnderLiveWrites() throws Exception {
        Service service = servers.tableMode("t").start().await("STREAMING");
        servers.run(TOTALS);

        alterUnderWrites(ADD_CHANNEL, "channel");
        alterUnderWrites("ALTER TABLE t RENAME COLUMN channel TO way", "'none'");
        alterUnderWrites("ALTER TABLE t RENAME COLUMN way TO channel, DROP email", "channel");

        assertThat(newestMessages("t")).noneMatch(message -> message.contains("@"));
        assertThat(service.await("STREAMING").verify().path("match").asBoolean())
                .isTrue();
    }

    @Test
    void theDriftOutlivesAKillAndIsMendedUnderTheRateLimit() throws Exception {
        ServiceProcess killed = servers.processes().tableMode("t").start().await("STREAMING");
        killed.pause();
        servers.sql(ADD_CHANNEL);
        assertThat(killed.verify().path("different").asInt()).isEqualTo(ROWS);
        servers.sql("UPDATE t SET n = 2 WHERE id <= 200", "DELETE FROM t WHERE id <= 10");
        killed.limit(20);
        killed.resume();
        servers.messages("t", ROWS + 1);
        killed.process().kill();

        Service service = killed.inProcess().start();
        long started = System.nanoTime();
        service.limit(150);
        servers.run(TOTALS);

        awaitTotalsBy("channel");
        servers.awaitEqual("t");
        assertThat(System.nanoTime() - started)
                .isGreaterThan(Duration.ofSeconds(ROWS / 150).toNanos());
        assertThat(servers.changes("t", 1))
                .as("each change is delivered, and each other row once")
                .hasSize(ROWS + 210 + 400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium-json", "changelog-json"})
    void aScriptMayGiveItsCopyOtherColumns(String format) throws Exception {
        String totals = TOTALS.replace("debezium-json", format)
                .replace("${DB}.t'", "${DB}.copy'")
                .replace("`t`", "`log`")
                .replace("FROM t ", "FROM `log` ");
        Service service = servers.run(copying("n INT, email STRING", format) + totals);
        awaitTotalsBy("'none'");

        service.stop();
        servers.sql("UPDATE t SET n = 2 WHERE id = 1", ADD_CHANNEL, "UPDATE t SET n = 3 WHERE id = 2");
        assertThat(service.script("job.sql", copying("n BIGINT, email STRING", format) + totals)
                        .check()
                        .output())
                .contains("STATE_MISMATCH");
        service.script("job.sql", copying("channel STRING, n INT, email STRING", format) + totals);
        assertThat(service.check().exitCode()).isZero();
        service.start();
        awaitTotalsBy("channel");

        service.await("STREAMING").stop();
        service.script("job.sql", copying("channel STRING, n INT", format) + totals)
                .start();
        awaitNoAddress();
        awaitTotalsBy("channel");
        assertThat(service.await("STREAMING").verify().path("match").asBoolean())
                .isTrue();
    }

    @Test
    void aScriptThatLostItsStateMayHaveFewerColumns() throws Exception {
        servers.run(copying("n INT, email STRING", "debezium-json")).stop();
        servers.run(copying("n INT", "debezium-json"));

        awaitNoAddress();
    }

    private static String copying(String others, String format) {
        String columns = "id INT, " + others + ", PRIMARY KEY (id) NOT ENFORCED";
        return Scripts.captured("t", columns) + Scripts.topic("copy", columns, format)
                + "INSERT INTO copy SELECT * FROM t;";
    }

    private void alterUnderWrites(String statement, String group) throws SQLException {
        try (Repeater writes = new Repeater(servers, LIVE_WRITES)) {
            servers.sql(statement, "UPDATE t SET n = n + 1 WHERE id = 550");
            Awaitility.await().until(() -> writes.runs() > 50);
        }
        awaitTotalsBy(group);
        Awaitility.await().ignoreException(IllegalStateException.class).untilAsserted(() -> servers.awaitEqual("t"));
    }

    private void awaitTotalsBy(String group) throws SQLException {
        servers.awaitRows(
                "SELECT * FROM ${DB}.totals",
                servers.mysql.rows(
                        "SELECT %s AS k, COUNT(*), SUM(n) FROM %s GROUP BY k".formatted(group, servers.topic("t"))));
    }

    private void awaitNoAddress() {
        Awaitility.await()
                .untilAsserted(() ->
                        assertThat(newestMessages("copy")).hasSize(ROWS).noneMatch(message -> message.contains("@")));
    }

    /** What compaction keeps. */
    private Collection<String> newestMessages(String topic) {
        Map<String, String> newest = new HashMap<>();
        servers.messages(topic, 1).forEach(message -> newest.compute(message.key(), (key, old) -> message.value()));
        return newest.values().stream()
                .filter(message -> !message.contains("\"after\":null"))
                .toList();
    }
}
