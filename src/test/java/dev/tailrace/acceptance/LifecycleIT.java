package dev.tailrace.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class LifecycleIT {
    private static final String COLUMNS = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String COPY = Scripts.captured("t", COLUMNS) + Scripts.topic("copy", COLUMNS, "changelog-json")
            + "INSERT INTO copy SELECT * FROM t;";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
    }

    @Test
    void aPausedServiceStaysPausedAndSilentThroughARestart() throws Exception {
        ServiceProcess killed = servers.processes().tableMode("t");
        servers.ownAccount(killed);
        killed.start().await("STREAMING").pause();
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(1);
        assertThat(servers.mysql.rows(
                        "SELECT id FROM performance_schema.processlist WHERE user = '" + servers.database + "'"))
                .isEmpty();

        servers.sql("INSERT INTO t VALUES (2, 2)");
        killed.process().kill();
        String connectionsBefore = connectionsEverMade();
        Service service = killed.inProcess().start().await("PAUSED");
        Await.sleep(Duration.ofSeconds(3));
        assertThat(service.status().path("state").asText()).isEqualTo("PAUSED");
        assertThat(service.status().path("lagSeconds").asDouble()).isGreaterThan(3);
        assertThat(connectionsEverMade()).isEqualTo(connectionsBefore);
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(1);

        service.resume();
        assertThat(servers.messages("t", 2))
                .extracting(ConsumerRecord::key)
                .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":2}");
    }

    @Test
    void sigtermCommitsWhatIsInFlight() throws Exception {
        ServiceProcess service = servers.processes()
                .service()
                .script("copy.sql", "SET execution.checkpointing.interval=5min;" + COPY)
                .start()
                .await("STREAMING");
        servers.sql("INSERT INTO t VALUES (2, 2)");
        Await.until(
                "the row is read",
                RealServers.PATIENCE,
                () -> service.status().at("/counts/source/c").asInt() == 1);
        assertThat(servers.kafka.read(servers.topic("copy"))).hasSize(1);

        assertThat(service.process().terminate()).isZero();
        assertThat(servers.kafka.read(servers.topic("copy"))).hasSize(2);
        assertThat(service.process().output().lines())
                .allMatch(line -> line.matches("\\S+ \\S+ INFO .*"))
                .hasSizeLessThan(8);
    }

    @Test
    void refusesStateThatItCannotGoOnFrom() throws Exception {
        ServiceProcess killed =
                servers.processes().service().script("copy.sql", COPY).start().await("STREAMING");
        killed.pause().resume().await("STREAMING");
        assertRefused(killed, "STATE_LOCKED");
        killed.process().kill();
        Service service = killed.inProcess();

        assertRefused(service.script("copy.sql", COPY.replace("FROM t", "FROM t WHERE n > 5")), "STATE_MISMATCH");
        service.script("copy.sql", COPY);

        Path ledger = service.stateDirectory().resolve("pipeline.json");
        String written = Files.readString(ledger);
        Files.writeString(ledger, written.replaceFirst("\"formatVersion\" : \\d+", "\"formatVersion\" : 99"));
        assertRefused(killed, "STATE_FORMAT_UNKNOWN");
        Files.writeString(ledger, written);

        Path metadata = Path.of(
                SavedState.newest(new StatePaths(service.stateDirectory()))
                        .orElseThrow()
                        .location(),
                "_metadata");
        String sound = Files.readString(metadata, ISO_8859_1);
        Files.writeString(metadata, sound.replace("binlog.0", "binlog.1"), ISO_8859_1);
        assertRefused(service, "_metadata file is damaged");
        Files.writeString(metadata, sound.substring(0, 40), ISO_8859_1);
        assertRefused(service, "STATE_DAMAGED");

        // The pause's savepoint is no way back either.
        Files.delete(metadata);
        assertRefused(service, "no complete checkpoint is left");
        assertThat(servers.kafka.read(servers.topic("copy"))).hasSize(1);
    }

    @Test
    void aSavepointTakenInAPauseMovesThePipeline() throws Exception {
        Service old = servers.service().script("copy.sql", COPY).start().await("STREAMING");
        old.pause();
        String savepoint = old.savepoint();
        servers.sql("UPDATE t SET n = 2");

        servers.service()
                .script("copy.sql", COPY)
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_STATE_RECOVERY_PATH", savepoint)
                .start()
                .await("STREAMING");
        assertThat(servers.values("copy", 3))
                .map(value -> value.replaceAll("[^-+IUD]", ""))
                .containsExactly("+I", "-U", "+U");
    }

    @Test
    void checkpointsOnHdfsOutlastKillsAndTheStateDirectory() throws Exception {
        String hdfs = SharedServers.hdfs() + "/" + servers.database;
        String counts = COPY + "SELECT n, COUNT(*) AS seen FROM t GROUP BY n;";
        ServiceProcess first = servers.processes()
                .service()
                .script("copy.sql", counts)
                .with("TAILRACE_CHECKPOINT_DIR", hdfs)
                .start()
                .await("STREAMING");
        servers.sql("INSERT INTO t VALUES (2, 1)");
        servers.messages("copy", 2);
        first.process().kill();
        servers.sql("INSERT INTO t VALUES (3, 1)");
        Service restarted = first.inProcess().start().await("STREAMING").pause();
        assertThat(restarted.savepoint()).startsWith(hdfs + "/copy/savepoints/savepoint-");
        assertThat(first.stateDirectory().resolve("checkpoints")).isEmptyDirectory();
        restarted.stop();

        ServiceProcess second =
                servers.processes().service().script("copy.sql", counts).with("TAILRACE_CHECKPOINT_DIR", hdfs);
        assertRefused(second, "belong to another state directory");
        org.apache.flink.core.fs.Path owners = new org.apache.flink.core.fs.Path(hdfs, "copy/owners");
        owners.getFileSystem().delete(owners, true);
        servers.sql("INSERT INTO t VALUES (4, 1)");
        servers.awaitView(second.inProcess().start().await("STREAMING"), "query1", "{n:1,seen:4}");
        assertThat(servers.messages("copy", 4)).hasSize(4);
    }

    @Test
    void jobsLeaveNoThreadsBehind() throws Exception {
        ServiceProcess service = servers.processes()
                .run(COPY + Scripts.target("kept", COLUMNS) + "INSERT INTO kept SELECT * FROM copy;");
        for (int pause = 0; pause < 3; pause++) {
            service.pause().resume().await("STREAMING");
        }
        service.pause();
        Awaitility.await()
                .untilAsserted(() -> assertThat(service.process().threads())
                        .isNotEmpty()
                        .noneMatch(name -> name.matches("(kafka|binlog|Source|Sink).*")));
    }

    @Test
    void aBoundedJobFinishesOnce() throws Exception {
        ServiceProcess service = servers.processes()
                .tableMode("t")
                .with("TAILRACE_STARTUP_MODE", "snapshot")
                .start()
                .await("FINISHED");
        service.process().kill();
        service.inProcess().start().await("FINISHED");
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(1);
    }

    @Test
    void ridesOutServersThatAreAwayAndComeBack() throws Exception {
        servers.ownMySql(Optional.empty());
        servers.kafka = Kafka.start(servers.scratch);
        createTable();
        servers.mysql.stop();
        ServiceProcess service = servers.processes().tableMode("t");
        service.start().await("RECOVERING");
        assertThat(service.status().at("/error/code").asText()).isEqualTo("MYSQL_UNREACHABLE");
        RestAssured.given().port(service.port()).get("/q/health/ready").then().statusCode(503);
        RestAssured.given().port(service.port()).get("/q/health/live").then().statusCode(200);
        servers.mysql.startAgain();
        service.await("STREAMING");

        servers.kafka.kill();
        servers.mysql.stop();
        servers.mysql.startAgain();
        servers.sql("INSERT INTO t VALUES (2, 2)");
        servers.kafka.startAgain();
        servers.messages("t", 2);
        service.await("STREAMING").call("POST", "/pipeline/pause");
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(2);
    }

    private String connectionsEverMade() throws SQLException {
        return servers.mysql
                .rows("SELECT total_connections FROM performance_schema.users WHERE user = '" + servers.database + "'")
                .toString();
    }

    private static void assertRefused(Service service, String reason) throws IOException {
        Service.Outcome refused = service.runToItsEnd();
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(refused.output()).contains(reason, "fix: ").doesNotContain("\tat ");
    }
}
