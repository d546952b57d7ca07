package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.FROM_TOPIC;
import static dev.tailrace.acceptance.CitySums.ROWS;
import static dev.tailrace.acceptance.CitySums.SUMS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys and values that a MySQL target sees differently from the query. */
final class TargetKeysIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    /** A2. */
    @Test
    void keysThatDifferOnlyInCase() throws Exception {
        servers.sql("CREATE TABLE sums (city VARCHAR(20) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n BIGINT)");
        Service service = servers.run(Scripts.captured("t", ROWS) + SUMS);
        sums.await(List.of("oslo", "0"));
        servers.sql("UPDATE t SET city = 'Oslo'");
        sums.await(List.of("Oslo", "0"));

        servers.sql("INSERT INTO t VALUES (2, 'OSLO', 5)");
        RealServers.assertStops(service, "KEYS_COLLIDE", "sums");
        sums.await(List.of("Oslo", "0"));

        servers.sql("ALTER TABLE sums MODIFY city VARCHAR(20) COLLATE utf8mb4_0900_bin");
        service.resume();
        sums.await(List.of("OSLO", "5"), List.of("Oslo", "0"));
    }

    @Test
    void manyRowsAtOnceGoByTheSameRules() throws Exception {
        servers.sql(
                "CREATE TABLE sums (city VARCHAR(20) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n BIGINT)",
                "CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, city VARCHAR(20) COLLATE utf8mb4_0900_bin NOT NULL UNIQUE, n BIGINT)",
                "CREATE TABLE places (id INT PRIMARY KEY, n BIGINT UNIQUE)",
                "CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, n BIGINT UNIQUE)",
                "DELETE FROM t",
                Scripts.numbered("INSERT INTO t SELECT n, CONCAT('c', n), n FROM numbers", 500));
        Service service = servers.run(
                Scripts.captured("t", ROWS)
                        + SUMS
                        + Scripts.target("numbered", "city STRING, n BIGINT, PRIMARY KEY (city) NOT ENFORCED")
                        + Scripts.target("places", "id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED")
                        + Scripts.target("counted", "id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED")
                        + "INSERT INTO counted SELECT id, n FROM t;"
                        + "INSERT INTO numbered SELECT city, SUM(n) FROM t GROUP BY city; INSERT INTO places SELECT id, n FROM t;");
        String totals = Stream.of("sums", "numbered", "places", "counted")
                .map("SELECT COUNT(*), SUM(n) FROM ${DB}.%s"::formatted)
                .collect(joining(" UNION ALL "));
        servers.awaitRows(totals, Collections.nCopies(4, List.of("500", "125250")));

        // Each row takes the unique value of its neighbour.
        servers.sql("BEGIN", "UPDATE t SET n = n + 1", "DELETE FROM t WHERE id > 250", "COMMIT");
        servers.awaitRows(totals, Collections.nCopies(4, List.of("250", "31625")));
        servers.sql("INSERT INTO t VALUES (501, 'new', 0)");
        servers.awaitRows("SELECT id FROM ${DB}.numbered WHERE city = 'new'", List.of(List.of("501")));

        servers.sql("INSERT INTO t SELECT id + 1000, UPPER(city), n + 1000 FROM t");
        RealServers.assertStops(service, "KEYS_COLLIDE", "sums");
    }

    @Test
    void manyRowsThatReferToEachOtherAreDeletedInTheirOrder() throws Exception {
        servers.sql(
                "CREATE TABLE chain (id INT PRIMARY KEY, n INT, FOREIGN KEY (n) REFERENCES chain (id))",
                "DELETE FROM t",
                Scripts.numbered("INSERT INTO t SELECT n, 'oslo', GREATEST(1, n - 1) FROM numbers", 300));
        servers.run(
                Scripts.captured("t", ROWS) + Scripts.target("chain", "id INT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED")
                        + "INSERT INTO chain SELECT id, n FROM t;");
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.chain", List.of(List.of("300")));

        servers.sql("DELETE FROM t WHERE id > 1 ORDER BY id DESC");
        servers.awaitRows("SELECT id FROM ${DB}.chain", List.of(List.of("1")));
    }

    @Test
    void anInsertLeavesAloneTheColumnsThatItDoesNotName() throws Exception {
        servers.sql(
                "CREATE TABLE sums (note VARCHAR(9) DEFAULT 'new', n BIGINT, city VARCHAR(20) PRIMARY KEY)",
                "INSERT INTO sums VALUES ('by hand', 9, 'oslo')",
                "INSERT INTO t VALUES (2, 'bodø', 2)");
        String script = Scripts.captured("t", ROWS)
                + Scripts.target("sums", "note STRING, n BIGINT, city STRING, PRIMARY KEY (city) NOT ENFORCED")
                + "INSERT INTO sums (city, n) SELECT city, SUM(n) FROM t GROUP BY city;";
        servers.run(script);
        servers.awaitRows(
                "SELECT * FROM ${DB}.sums ORDER BY n",
                List.of(List.of("by hand", "0", "oslo"), List.of("new", "2", "bodø")));

        assertThat(servers.service()
                        .script("two.sql", script + "INSERT INTO sums (city, note) SELECT city, 'x' FROM t;")
                        .check()
                        .output())
                .contains("fills (city, note) of `sums` and an earlier one fills (city, n)", "FULL JOIN");
    }

    @Test
    void aReplayOfAKeyThatChangedItsCaseIsNoCollision() throws Exception {
        servers.sql("CREATE TABLE sums (city VARCHAR(20) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n BIGINT)");
        Service service =
                servers.run("SET execution.checkpointing.interval=5min;" + Scripts.captured("t", ROWS) + SUMS);
        // A savepoint seals a batch and does not write it, so the pause's state holds two.
        for (String change : List.of("n = 1", "city = 'Oslo'")) {
            long before = service.status().at("/counts/source/u").asLong();
            servers.sql("UPDATE t SET " + change);
            Await.until(
                    "it is read",
                    RealServers.PATIENCE,
                    () -> service.status().at("/counts/source/u").asLong() > before);
            service.savepoint();
        }
        service.pause().resume().await("STREAMING");
        sums.await(List.of("Oslo", "1"));
    }

    @Test
    void aMissingTableIsCreatedAndTellsAllKeysApart() throws Exception {
        servers.sql("INSERT INTO t VALUES (2, 'Oslo', 2), (3, 'oslo ', 3), (4, 'oslö', 4)");
        servers.run(Scripts.captured("t", ROWS) + SUMS);

        sums.await(List.of("Oslo", "2"), List.of("oslo", "0"), List.of("oslo ", "3"), List.of("oslö", "4"));
    }

    /** A4, and any other row that MySQL refuses. */
    @Test
    void aRowThatCannotBeWrittenIsRejectedAndTheOthersGoOn() throws Exception {
        servers.sql(
                "CREATE TABLE sums (city VARCHAR(6) NULL UNIQUE, n TINYINT)",
                "INSERT INTO t VALUES (2, NULL, 2), (3, 'trondheim', 3), (4, 'bodø', 4)");
        sums.publish();
        Service service = servers.service()
                .script("job.sql", FROM_TOPIC)
                .with("TAILRACE_NAME", servers.database)
                .start()
                .await("STREAMING");
        sums.await(List.of("bodø", "4"), List.of("oslo", "0"));
        servers.sql("UPDATE t SET n = n + 125 WHERE city IN ('bodø', 'oslo')");

        sums.await(List.of("oslo", "125"));
        assertThat(servers.values("rejected", 3))
                .containsExactlyInAnyOrder(
                        "{\"city\":null,\"n\":2}", "{\"city\":\"trondheim\",\"n\":3}", "{\"city\":\"bodø\",\"n\":129}");
        assertThat(service.status()
                        .at("/counts/rejected")
                        .path(servers.topic("rejected"))
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void aKeyThatWouldBeRoundedLeavesItsNeighboursRowAlone() throws Exception {
        servers.sql("CREATE TABLE shares (share FLOAT PRIMARY KEY, n BIGINT)");
        servers.kafka.create(servers.topic("readings"), 1);
        servers.kafka.write(servers.topic("readings"), null, "{\"share\":0.1,\"n\":1}");
        servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        Scripts.topic("readings", "share DOUBLE, n BIGINT", "json")
                                + Scripts.target("shares", "share DOUBLE, n BIGINT, PRIMARY KEY (share) NOT ENFORCED")
                                + "INSERT INTO shares SELECT * FROM readings;")
                .start()
                .await("STREAMING");
        servers.awaitRows("SELECT n FROM ${DB}.shares", List.of(List.of("1")));

        servers.kafka.write(
                servers.topic("readings"),
                null,
                "{\"share\":0.100000001,\"n\":2}",
                "{\"share\":1e300,\"n\":3}",
                "{\"share\":0.5,\"n\":4}");

        servers.awaitRows("SELECT n FROM ${DB}.shares ORDER BY n", List.of(List.of("1"), List.of("4")));
        assertThat(servers.values("rejected", 2)).hasSize(2);
    }

    @Test
    void aKeyIsFoundAgainOrIsNotWritten() throws Exception {
        servers.sql(
                "CREATE TABLE shares (share FLOAT PRIMARY KEY, n BIGINT)",
                "CREATE TABLE prices (price DECIMAL(9, 1) PRIMARY KEY, n BIGINT)",
                "INSERT INTO t VALUES (2, 'oslo', 10), (3, 'oslo', 25)");
        sums.publish();
        servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        Scripts.topic("t", ROWS, "changelog-json")
                                + Scripts.target("shares", "share FLOAT, n BIGINT, PRIMARY KEY (share) NOT ENFORCED")
                                + Scripts.target(
                                        "prices", "price DECIMAL(9, 2), n BIGINT, PRIMARY KEY (price) NOT ENFORCED")
                                + "INSERT INTO shares SELECT CAST(n * 0.01 AS FLOAT), COUNT(*) FROM t GROUP BY CAST(n * 0.01 AS FLOAT);"
                                + "INSERT INTO prices SELECT CAST(n * 0.01 AS DECIMAL(9, 2)), COUNT(*) FROM t GROUP BY CAST(n * 0.01 AS DECIMAL(9, 2));")
                .start()
                .await("STREAMING");
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.shares", List.of(List.of("3")));
        assertThat(servers.values("rejected", 1)).containsExactly("{\"price\":0.25,\"n\":1}");

        servers.sql("DELETE FROM t WHERE n > 0");
        servers.awaitRows(
                "SELECT COUNT(*) FROM ${DB}.shares UNION ALL SELECT COUNT(*) FROM ${DB}.prices",
                List.of(List.of("1"), List.of("1")));
    }

    @Test
    void aKeyThatIsNotFiniteIsRejectedAndMayGoAgain() throws Exception {
        servers.sql("INSERT INTO t VALUES (2, 'oslo', 1)");
        sums.publish();
        servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        Scripts.topic("t", ROWS, "changelog-json")
                                + Scripts.target("logs", "x DOUBLE, n BIGINT, PRIMARY KEY (x) NOT ENFORCED")
                                + "INSERT INTO logs SELECT LN(n), COUNT(*) FROM t GROUP BY LN(n);")
                .start()
                .await("STREAMING");
        servers.awaitRows("SELECT n FROM ${DB}.logs", List.of(List.of("1")));
        assertThat(servers.values("rejected", 1)).containsExactly("{\"x\":\"-Infinity\",\"n\":1}");

        servers.sql("UPDATE t SET n = 1");
        servers.awaitRows("SELECT n FROM ${DB}.logs", List.of(List.of("2")));
    }
}
