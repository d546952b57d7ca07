package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.FROM_TOPIC;
import static dev.tailrace.acceptance.CitySums.ROWS;
import static dev.tailrace.acceptance.CitySums.SUMS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What readers of a MySQL aggregate table see through kills, broken connections and other faults. */
final class TargetsIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    /** A1 and A3, while the service that joins is killed at random moments. */
    @Test
    void aTotalOfPositiveAmountsNeverShrinksOrVanishes() throws Exception {
        servers.sql(
                "CREATE TABLE sums (id TINYINT AUTO_INCREMENT PRIMARY KEY, city VARCHAR(20) UNIQUE, n BIGINT)",
                "CREATE TABLE mishaps (what TEXT)",
                "CREATE TRIGGER deleted AFTER DELETE ON sums FOR EACH ROW INSERT INTO mishaps VALUES ('deleted')",
                "CREATE TRIGGER shrunk AFTER UPDATE ON sums FOR EACH ROW INSERT INTO mishaps SELECT CONCAT(OLD.n, ' to ', NEW.n) WHERE NEW.n < OLD.n");
        servers.kafka.create(servers.topic("rates"), 1);
        servers.kafka.write(
                servers.topic("rates"), null, "{\"city\":\"oslo\",\"rate\":2}", "{\"city\":\"bergen\",\"rate\":2}");
        sums.publish();
        ServiceProcess joining = servers.processes()
                .run(
                        "SET execution.checkpointing.interval=100ms;"
                                + Scripts.topic("rates", "city STRING, rate INT", "json")
                                + FROM_TOPIC.replace(
                                        "SELECT city, SUM(n) FROM t GROUP BY city",
                                        "SELECT t.city, SUM(n * rate) FROM t JOIN rates ON t.city = rates.city GROUP BY t.city"));
        List<Long> polled = new CopyOnWriteArrayList<>();
        Repeater writes = new Repeater(
                servers, "UPDATE t SET n = n + 1 WHERE id = 1; INSERT INTO t SELECT MAX(id) + 1, 'bergen', 1 FROM t");
        Repeater poller = new Repeater(
                servers,
                connection -> polled.add(Long.valueOf(Queries.rows(connection, "SELECT COALESCE(SUM(n), 0) FROM sums")
                        .get(0)
                        .get(0))));
        Random random = new Random();
        Service last = joining.inProcess();
        for (Service successor : List.of(joining, joining, joining, last)) {
            Await.sleep(Duration.ofMillis(500 + random.nextInt(1500)));
            joining.process().kill();
            successor.start().await("STREAMING");
        }
        Await.until("enough is written", RealServers.PATIENCE, () -> writes.runs() > 1000);
        writes.close();
        poller.close();

        String total = String.valueOf(2 * writes.runs());
        servers.awaitRows(
                "SELECT city, n FROM ${DB}.sums WHERE id <= 2 ORDER BY city",
                List.of(List.of("bergen", total), List.of("oslo", total)));

        assertThat(polled).isSorted();
        assertThat(Set.copyOf(polled)).hasSizeGreaterThan(4);
        servers.awaitRows("SELECT * FROM ${DB}.mishaps", List.of());
        last.pause();
        try (Stream<Path> files = Files.walk(joining.stateDirectory().resolve("checkpoints"))) {
            assertThat(files)
                    .as("what hundreds of checkpoints and four kills leave")
                    .hasSizeLessThan(60);
        }
    }

    @Test
    void largeStateSurvivesAKillAfterAPause() throws Exception {
        servers.sql(Scripts.numbered("INSERT INTO t SELECT n + 1, LEFT(MD5(n), 20), 1 FROM numbers", 5000));
        ServiceProcess killed = servers.processes().run(Scripts.captured("t", ROWS) + SUMS);
        long resumedAt = killed.pause()
                .resume()
                .await("STREAMING")
                .status()
                .at("/lastCheckpoint/id")
                .asLong();
        Await.until(
                "checkpoints build on each other",
                RealServers.PATIENCE,
                () -> killed.status().at("/lastCheckpoint/id").asLong() > resumedAt + 1);
        killed.process().kill();
        Service service = killed.inProcess();
        servers.sql("UPDATE t SET n = n + 1");

        Path shared = service.stateDirectory().resolve("checkpoints/shared");
        Path backup = Files.move(shared, shared.resolveSibling("backup"));
        Service.Outcome refused = service.runToItsEnd();
        assertThat(refused.exitCode()).isOne();
        assertThat(refused.output()).contains("is missing [STATE_DAMAGED]");
        Files.move(backup, shared);

        service.start().await("STREAMING");
        servers.awaitRows("SELECT COUNT(*), SUM(n) FROM ${DB}.sums", List.of(List.of("5001", "10001")));
    }

    @Test
    void aTableThatIsSwappedForAnotherStopsTheTotals() throws Exception {
        Service service = servers.run(Scripts.captured("t", ROWS) + SUMS);
        servers.sql("CREATE TABLE reloaded LIKE t", "RENAME TABLE t TO t_old, reloaded TO t");
        RealServers.assertStops(service, "TABLE_CHANGED", "swapped");
    }

    /** A6. */
    @Test
    void ridesOutAClosedConnectionAndADeadlock() throws Exception {
        servers.ownMySql(Optional.empty());
        servers.mysql.allowWrites(servers.database);
        createSource();
        servers.sql("INSERT INTO t VALUES (2, 'bergen', 0)", "CREATE TABLE ballast (n INT)");
        Service service = servers.run(
                Scripts.captured("t", ROWS) + SUMS.replace("/${DB}'", "/${DB}?sessionVariables=wait_timeout=1'"));
        sums.await(List.of("bergen", "0"), List.of("oslo", "0"));
        Await.sleep(Duration.ofSeconds(2));

        try (Connection rival = servers.mysql.connect()) {
            // MySQL gives up the lighter of the two transactions.
            Queries.execute(
                    rival,
                    "USE " + servers.database + "; BEGIN;"
                            + Scripts.numbered("INSERT INTO ballast SELECT n FROM numbers", 100)
                            + "; UPDATE sums SET n = 0 WHERE city = 'bergen'");
            servers.sql("UPDATE t SET n = 7 ORDER BY id");
            Await.until(
                    "the service waits",
                    RealServers.PATIENCE,
                    () -> !servers.mysql
                            .rows("SELECT 1 FROM performance_schema.data_lock_waits")
                            .isEmpty());
            Queries.execute(rival, "UPDATE sums SET n = 0 WHERE city = 'oslo'; COMMIT");
        }

        sums.await(List.of("bergen", "7"), List.of("oslo", "7"));
        assertThat(servers.mysql.rows("SHOW ENGINE INNODB STATUS").toString()).contains("LATEST DETECTED DEADLOCK");
        assertThat(service.status().path("restarts").asInt()).isZero();
    }

    @Test
    void ridesOutAConnectionThatBreaksUnderAStatement() throws Exception {
        Service service = servers.run(Scripts.captured("t", ROWS) + SUMS);
        sums.await(List.of("oslo", "0"));
        String waiting =
                "SELECT trx_mysql_thread_id FROM information_schema.INNODB_TRX JOIN performance_schema.processlist ON id = trx_mysql_thread_id WHERE trx_state = 'LOCK WAIT' AND db = '"
                        + servers.database + "'";
        try (Connection rival = servers.mysql.connect()) {
            Queries.execute(rival, "USE " + servers.database + "; BEGIN; UPDATE sums SET n = 1");
            servers.sql("UPDATE t SET n = 7");
            // MySQL refreshes that table only when it has not been read for a tenth of a second.
            Awaitility.await()
                    .pollInterval(Duration.ofMillis(300))
                    .atMost(RealServers.PATIENCE)
                    .until(() -> !servers.mysql.rows(waiting).isEmpty());
            servers.sql("KILL " + servers.mysql.rows(waiting).get(0).get(0));
        }

        sums.await(List.of("oslo", "7"));
        assertThat(service.status().path("restarts").asInt()).isZero();
    }
}
