package dev.tailrace.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Verify and repair, judged by a total downstream that takes every message at its word. */
final class ReconcileIT {
    private static final String COLUMNS = "id INT, parent INT, n INT";
    private static final String TOTAL = Scripts.target("total", "k INT, c BIGINT, n INT, PRIMARY KEY (k) NOT ENFORCED")
            + "INSERT INTO total SELECT 0, COUNT(*), SUM(n) FROM t_log;";

    /** Rows up to id 500 are written all the time. The others change only where a test says so. */
    private static final String LIVE_WRITES = """
            SET @id = 1 + FLOOR(RAND() * 500);
            UPDATE t SET n = n + 1 WHERE id = @id;
            DELETE FROM t WHERE id = @id + 1 AND id <= 500;
            INSERT IGNORE INTO t VALUES (GREATEST(1, @id - 7), 1, 1)""";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void findsAndMendsUnloggedChangesUnderLiveWrites() throws Exception {
        create();
        Service service = publishing()
                .with("TAILRACE_MYSQL_OPTIONS_SCAN_INCREMENTAL_SNAPSHOT_CHUNK_SIZE", "20")
                .start();
        startTotal();
        service.await("STREAMING");
        try (Repeater writes = new Repeater(servers, LIVE_WRITES)) {

            assertReports(service::verify, 0, 0, 0);
            servers.sql(
                    "SET sql_log_bin = 0",
                    "INSERT INTO t VALUES (5000, 1, 5)",
                    "DELETE FROM t WHERE id IN (1001, 1002)",
                    "UPDATE t SET n = 99 WHERE id BETWEEN 1500 AND 1502");

            assertThat(assertReports(service::verify, 1, 2, 3).path("sample"))
                    .map(key -> key.path("id").asInt())
                    .containsExactlyInAnyOrder(1001, 1002, 1500, 1501, 1502, 5000);
            assertThat(service.repair().path("match").asBoolean()).isFalse();
            assertReports(service::verify, 0, 0, 0);
            assertThat(writes.runs()).isGreaterThan(100);
        }

        assertAllRight();
        assertThat(servers.changes("t_log", 1))
                .filteredOn(change -> !change.startsWith("r") && change.matches(". \\{id:\\d{4},.*"))
                .containsExactlyInAnyOrder(
                        "c {id:5000,parent:1,n:5}",
                        "d {id:1001,parent:1,n:1}",
                        "d {id:1002,parent:2,n:1}",
                        "u {id:1500,parent:0,n:99}",
                        "u {id:1501,parent:1,n:99}",
                        "u {id:1502,parent:2,n:99}");
    }

    /** R8, with a script that does it all in one job, and a kill in the middle of the repair. */
    @Test
    void isTheWayOutOfATruncateAndSurvivesAKill() throws Exception {
        create();
        ServiceProcess service = servers.processes()
                .run(Scripts.captured("t", COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED")
                        + Scripts.topic("t_log", "n INT, id INT, parent INT", "changelog-json")
                        + "INSERT INTO t_log SELECT n, id, parent FROM t;" + TOTAL);
        servers.sql(
                "TRUNCATE t", Scripts.numbered("INSERT INTO t SELECT n + 1000, n % 10, 1 + n % 2 FROM numbers", 1500));
        RealServers.assertStops(service, "TABLE_EMPTIED", "TRUNCATE");
        assertThat(assertReports(service::verify, 500, 1000, 500).path("note").asText())
                .contains("FAILED");

        limit(service, "150");
        CompletableFuture<?> unused =
                CompletableFuture.runAsync(() -> RestAssured.post(service.url() + "/pipeline/repair"));
        servers.messages("t_log", 2001);
        assertThat(service.status().path("repairing").asBoolean()).isTrue();
        service.process().kill();
        Service restarted = service.inProcess().start();
        assertThat(restarted
                        .await("SNAPSHOTTING")
                        .status()
                        .path("rowsPerSecond")
                        .asInt())
                .isEqualTo(150);
        restarted.limit(null);
        restarted.await("STREAMING");
        assertTotalIsRight();
        List<ConsumerRecord<String, String>> messages = servers.messages("t_log", 1);
        assertThat(messages).hasSize(2000 + 500 + 1000 + 2 * 500);
        assertThat(messages.stream()
                        .filter(message -> message.partition() == 0)
                        .map(message -> Fold.parse(message.value()).path("op").asText())
                        .collect(joining()))
                .as("deletes go before inserts")
                .matches(".*(-D)+(\\+I)+")
                .doesNotContainPattern("-D.*\\+I.*-D");
    }

    /** R9. */
    @Test
    void aCascadeIsRepairedUnasked() throws Exception {
        create();
        servers.sql(
                "CREATE TABLE grandparents (id INT PRIMARY KEY)",
                "CREATE TABLE parents (id INT PRIMARY KEY, up INT, note INT, FOREIGN KEY (up) REFERENCES grandparents (id) ON DELETE CASCADE)",
                "INSERT INTO grandparents VALUES (0), (1)",
                "INSERT INTO parents SELECT DISTINCT parent, parent % 2, 0 FROM t",
                "ALTER TABLE t ADD FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE ON UPDATE CASCADE");
        Service service = publishing().start();
        startTotal();
        service.await("STREAMING");
        servers.sql(
                "CREATE TABLE notes (id INT PRIMARY KEY)",
                "INSERT INTO notes VALUES (0), (1)",
                "ALTER TABLE parents ADD FOREIGN KEY (note) REFERENCES notes (id) ON DELETE SET NULL");
        servers.sql("UPDATE parents SET note = 1", "DELETE FROM notes", "UPDATE t SET n = 2 WHERE id = 1");
        servers.messages("t_log", 2001);
        assertReports(service::verify, 0, 0, 0);
        assertThat(service.log()).contains("foreign keys cascade into").doesNotContain("repairing");

        servers.sql("UPDATE parents SET id = 20 WHERE id = 2", "DELETE FROM grandparents WHERE id = 1");

        assertAllRight();
        assertThat(servers.messages("t_log", 1)).hasSize(2001 + 200 + 1000);
    }

    /** R9. The binlog's old side of the update was never published, and the topic still has the key that is inserted. */
    @Test
    void changesBehindACascadeTakeBackWhatWasPublished() throws Exception {
        create();
        servers.sql(
                "CREATE TABLE parents (id INT PRIMARY KEY)",
                "INSERT INTO parents SELECT DISTINCT parent FROM t",
                "ALTER TABLE t ADD FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE ON UPDATE CASCADE");
        publishing().start().await("STREAMING");
        servers.sql(
                "BEGIN",
                "UPDATE parents SET id = 20 WHERE id = 2",
                "DELETE FROM parents WHERE id = 3",
                "UPDATE t SET n = 5 WHERE id = 2",
                "INSERT INTO t VALUES (3, 1, 7)",
                "COMMIT");
        startTotal();

        assertAllRight();
    }

    /** R16. */
    @Test
    void isTheWayOutOfAPurgeDuringAPause() throws Exception {
        servers.ownMySql(Optional.empty());
        servers.mysql.allowWrites(servers.database);
        create();
        Service service = publishing().start();
        startTotal();
        service.await("STREAMING").pause();
        servers.sql("UPDATE t SET n = 5 WHERE id <= 3", "DELETE FROM t WHERE id = 4", "FLUSH BINARY LOGS");
        servers.sql("PURGE BINARY LOGS TO '" + servers.mysql.binlogEnd().get(0) + "'");
        RealServers.assertStops(service.resume(), "BINLOG_GONE", "purged");

        assertReports(service::verify, 0, 1, 3);
        assertReports(service::repair, 0, 1, 3);
        servers.sql("INSERT INTO t VALUES (4, 4, 4)");
        assertAllRight();
        assertThat(servers.messages("t_log", 1)).hasSize(2005);
    }

    @Test
    void aServiceThatLostItsStateStartsWithARepair() throws Exception {
        create();
        Service lost = publishing().start().await("STREAMING");
        lost.stop();
        servers.sql("ALTER TABLE t RENAME COLUMN id TO ident, ADD later INT", "UPDATE t SET n = 2 WHERE ident = 1");

        publishing()
                .with("TAILRACE_FLINK_OPTIONS_PARALLELISM_DEFAULT", "2")
                .start()
                .await("STREAMING");
        assertThat(servers.messages("t_log", 4000))
                .hasSize(4000)
                .filteredOn(message -> message.key().equals("{\"id\":1}"))
                .last()
                .matches(
                        message -> message.value()
                                .startsWith(
                                        "{\"before\":{\"id\":1,\"parent\":1,\"n\":1},\"after\":{\"ident\":1,\"parent\":1,\"n\":2,\"later\":null},\"op\":\"u\""));
    }

    @Test
    void saysSoWhereNoComparisonIsPossible() throws Exception {
        create();
        ServiceProcess filtered = servers.processes()
                .run(Scripts.captured("t", COLUMNS)
                        + Scripts.topic("some", COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED", "changelog-json")
                        + "INSERT INTO `some` SELECT * FROM t WHERE n > 0;");
        RestAssured.post(filtered.url() + "/pipeline/repair")
                .then()
                .statusCode(409)
                .body("code", equalTo("NOT_COMPARABLE"), "detail", containsString("unfiltered"));

        ServiceProcess trimmed = servers.processes().inOrder("t").start().await("STREAMING");
        servers.kafka.call(admin -> admin.deleteRecords(
                        Map.of(new TopicPartition(servers.topic("t"), 0), RecordsToDelete.beforeOffset(1)))
                .all());
        RestAssured.post(trimmed.url() + "/pipeline/verify")
                .then()
                .statusCode(409)
                .body("detail", containsString("retention"));
    }

    @Test
    void theRateLimitHoldsInTheBinlogToo() throws Exception {
        create();
        ServiceProcess service = servers.processes().tableMode("t").start().await("STREAMING");
        for (String wrong : List.of("0", "-1", "1.5", "\"fast\"")) {
            RestAssured.given()
                    .body("{\"rowsPerSecond\": " + wrong + "}")
                    .put(service.url() + "/pipeline/rate-limit")
                    .then()
                    .statusCode(400);
        }
        limit(service, "100");
        long started = System.nanoTime();
        servers.sql("UPDATE t SET n = 2");
        servers.messages("t", 2100);

        assertThat(service.status().at("/counts/source/u").asDouble())
                .isLessThanOrEqualTo(11 + 100 * (System.nanoTime() - started) / 1e9);
        limit(service, "null");
        servers.awaitEqual("t");
    }

    private void create() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, parent INT, n INT)",
                Scripts.numbered("INSERT INTO t SELECT n, n % 10, 1 FROM numbers", 2000));
    }

    private Service publishing() throws IOException {
        return servers.tableMode("t").with("TAILRACE_KAFKA_TOPIC", servers.topic("t_log"));
    }

    private void startTotal() throws IOException {
        servers.run(Scripts.topic("t_log", COLUMNS, "debezium-json") + TOTAL);
    }

    private void assertAllRight() throws SQLException {
        assertTotalIsRight();
        Awaitility.await()
                .atMost(RealServers.PATIENCE)
                .untilAsserted(() -> assertThat(Fold.of(servers.kafka.read(servers.topic("t_log")))
                                .differencesTo(servers.mysql, servers.database, "t"))
                        .isEmpty());
    }

    private void assertTotalIsRight() throws SQLException {
        servers.awaitRows(
                "SELECT c, n FROM ${DB}.total",
                servers.mysql.rows("SELECT COUNT(*), SUM(n) FROM " + servers.topic("t")));
    }

    /** As {@code curl -d} sends it. */
    private static void limit(ServiceProcess service, String rate) {
        RestAssured.given()
                .contentType("application/x-www-form-urlencoded")
                .body("{\"rowsPerSecond\": " + rate + "}")
                .put(service.url() + "/pipeline/rate-limit")
                .then()
                .statusCode(200);
    }

    private static JsonNode assertReports(Callable<JsonNode> call, int missing, int extra, int different)
            throws Exception {
        JsonNode report = call.call();
        assertThat(Stream.of("missing", "extra", "different")
                        .map(count -> report.path(count).asInt()))
                .as(report.toString())
                .containsExactly(missing, extra, different);
        assertThat(report.path("match").asBoolean()).isEqualTo(missing + extra + different == 0);
        return report;
    }
}
