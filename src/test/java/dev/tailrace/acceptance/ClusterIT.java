package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.FlinkCluster;
import dev.tailrace.testbed.LakeServers;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs on the real Flink distribution. {@link OrdersStoryIT} runs the whole story there. */
@Tag("system-programs")
final class ClusterIT {
    private static final String COLUMNS = "id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20))",
                "INSERT INTO items VALUES (1, 'a'), (2, 'b')");
    }

    @Test
    void isCountedVerifiedAndRepairedThereAndOutlastsItsJobManager() throws Exception {
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of("TAILRACE_MYSQL_PASSWORD", MySql.PASSWORD));
        ServiceProcess service = servers.processes().inOrder("items").with("TAILRACE_FLINK_CLUSTER", cluster.address());
        Child check = service.command("check");
        assertThat(check.exitCode()).isEqualTo(1);
        assertThat(check.output()).contains("CLUSTER_UNREACHABLE");
        service.start().await("RECOVERING");
        cluster.start(1);
        service.await("STREAMING");

        servers.sql("INSERT INTO items VALUES (3, 'c')");
        Await.until(
                "the rows are counted",
                RealServers.PATIENCE,
                () -> service.status().at("/counts/sinks").elements().next().asInt() == 3);
        assertThat(service.status().at("/counts/source/r").asInt()).isEqualTo(2);
        assertThat(service.status().path("position").asText()).startsWith("binlog.");

        servers.sql("SET sql_log_bin = 0", "UPDATE items SET name = 'x' WHERE id = 1");
        assertThat(service.call("POST", "/pipeline/verify").path("different").asInt())
                .isEqualTo(1);
        assertThat(service.call("POST", "/pipeline/repair").path("different").asInt())
                .isEqualTo(1);

        service.await("STREAMING");
        cluster.jobManager().kill();
        service.await("RECOVERING").pause();
        assertThat(service.status().at("/error/code").asText()).isEqualTo("CLUSTER_UNREACHABLE");
        servers.sql("DELETE FROM items WHERE id = 2");
        cluster.startJobManager();
        Await.until(
                "the pause is certain",
                RealServers.PATIENCE,
                () -> service.status().path("error").isNull());
        service.resume().await("STREAMING");

        // To Flink a job that someone stops has finished, and the service must not take it so.
        stopFromOutside(cluster, service.stateDirectory().resolve("checkpoints"));
        service.await("RECOVERING").await("STREAMING");
        Path elsewhere = servers.scratch.directory("savepoints");
        stopFromOutside(cluster, elsewhere);
        RealServers.assertStops(service, "STATE_DAMAGED", elsewhere.toString());
        FileUtils.copyDirectory(
                elsewhere.toFile(),
                service.stateDirectory().resolve("checkpoints").toFile());
        service.resume().await("STREAMING");

        servers.sql("INSERT INTO items VALUES (4, 'd')");
        assertThat(servers.changes("items", 6))
                .containsExactly(
                        "r {id:1,name:a}",
                        "r {id:2,name:b}",
                        "c {id:3,name:c}",
                        "u {id:1,name:x}",
                        "d {id:2,name:b}",
                        "c {id:4,name:d}");
    }

    @Test
    void writesLakeTablesAndCheckpointsOnHdfs() throws Exception {
        String hdfs = LakeServers.hdfs(servers.scratch);
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of("MYSQL_PASSWORD", MySql.PASSWORD))
                .withHadoop()
                .start(1);
        String lakes = """
                CREATE TABLE hudi (%s) WITH ('connector' = 'hudi', 'path' = '%s/hudi');
                CREATE TABLE hive (n INT) WITH ('connector' = 'hive', 'path' = '%2$s/hive');
                """.formatted(COLUMNS, hdfs);
        servers.kafka.create(servers.topic("numbers"), 1);
        ServiceProcess service = servers.processes()
                .service()
                .with("TAILRACE_FLINK_CLUSTER", cluster.address())
                .with("TAILRACE_CHECKPOINT_DIR", hdfs + "/state")
                .script(
                        "job.sql",
                        lakes + Scripts.captured("items", COLUMNS)
                                + Scripts.topic("numbers", "n INT", "json", "'json.ignore-parse-errors' = 'true'")
                                + "INSERT INTO hudi SELECT * FROM items; INSERT INTO hive SELECT * FROM numbers;")
                .start()
                .await("STREAMING")
                .pause();
        servers.sql("DELETE FROM items WHERE id = 1");
        servers.kafka.write(servers.topic("numbers"), null, "{\"n\":7}", "no JSON");
        service.resume().await("STREAMING");
        Await.until(
                "the bad record is counted",
                RealServers.PATIENCE,
                () -> service.status()
                                .at("/counts/rejected")
                                .path(servers.topic("numbers.rejected"))
                                .asInt()
                        == 1);

        assertThat(service.status().path("kafkaLag").has(servers.topic("numbers")))
                .isTrue();
        assertThat(service.process().terminate()).isZero();

        assertThat(cluster.jobs()).isEmpty();
        assertThat(servers.processes()
                        .service()
                        .script("read.sql", lakes + "SELECT * FROM hudi; SELECT * FROM hive;")
                        .sql())
                .containsExactly("{\"id\":2,\"name\":\"b\"}", "{\"n\":7}");
    }

    @Test
    void isSentTheUsersJarsAndRunsWindowsAndOtherFormats() throws Exception {
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of()).start(1);
        servers.kafka.create(servers.topic("numbers"), 1);
        servers.kafka.write(servers.topic("numbers"), null, "8,2026-03-01 00:10:00", "2,2026-03-01 01:10:00");
        servers.processes()
                .service()
                .with("TAILRACE_FLINK_CLUSTER", cluster.address())
                .with(
                        "TAILRACE_JARS",
                        HalvingJar.named(servers.scratch, "Halve").toString())
                .script(
                        "job.sql",
                        Scripts.topic("numbers", "n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "csv")
                                + Scripts.topic("packed", "n INT", "avro")
                                + Scripts.topic("halves", "n INT", "json")
                                + """
                        CREATE FUNCTION halve AS 'Halve';
                        INSERT INTO packed SELECT SUM(n) FROM TUMBLE(TABLE numbers, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end;
                        INSERT INTO halves SELECT halve(n) FROM packed;""")
                .start()
                .await("STREAMING");

        assertThat(servers.values("halves", 1)).containsExactly("{\"n\":4}");
    }

    @Test
    void aBoundedJobThatEndsWhileItsServiceIsDeadDoesNotRunAgain() throws Exception {
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of()).start(1);
        ServiceProcess service = servers.processes()
                .service()
                .with("TAILRACE_FLINK_CLUSTER", cluster.address())
                .script(
                        "job.sql",
                        Scripts.topic("numbers", "n INT", "json")
                                + "CREATE TABLE made (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1', 'number-of-rows' = '10'); INSERT INTO numbers SELECT * FROM made;");
        service.start().await("STREAMING").process().kill();
        Await.until(
                "the job has finished",
                RealServers.PATIENCE,
                () -> cluster.jobs().isEmpty());
        service.start().await("FINISHED");
        assertThat(servers.kafka.read(servers.topic("numbers"))).hasSize(10);
    }

    @Test
    void saysWhatTheClusterLacks() throws Exception {
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of()).start(1);
        RealServers.assertStops(
                servers.processes()
                        .tableMode("items")
                        .with("TAILRACE_FLINK_CLUSTER", cluster.address())
                        .start(),
                "CLUSTER_UNSUITABLE",
                "does not have the secret TAILRACE_MYSQL_PASSWORD");
        RealServers.assertStops(
                servers.processes()
                        .service()
                        .with("TAILRACE_FLINK_CLUSTER", cluster.address())
                        .script("job.sql", """
                                CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10');
                                CREATE TABLE hive (n INT) WITH ('connector' = 'hive');
                                INSERT INTO hive SELECT * FROM numbers;""")
                        .start(),
                "CLUSTER_UNSUITABLE",
                "no Hadoop client");
    }

    private static void stopFromOutside(FlinkCluster cluster, Path savepoints) throws IOException {
        RestAssured.given()
                .body(Map.of("targetDirectory", savepoints.toString()))
                .contentType("application/json")
                .post(cluster.address() + "/jobs/" + Iterables.getOnlyElement(cluster.jobs()) + "/stop")
                .then()
                .statusCode(202);
    }
}
