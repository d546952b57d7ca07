package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.ROWS;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A checkpoint's changes reach a MySQL target once, however many they are. */
final class TargetBatchesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    @Test
    void appendsOnceThroughAKillAndLooksUp() throws Exception {
        servers.kafka.create(servers.topic("visits"), 1);
        servers.kafka.write(
                servers.topic("visits"),
                null,
                "{\"id\":1,\"at\":\"2025-03-30 02:30:00.5\"}",
                "{\"id\":1,\"at\":\"2025-03-30 02:30:00.5\"}");
        ServiceProcess service = servers.processes()
                .service()
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Duser.timezone=Europe/Oslo")
                .script(
                        "job.sql",
                        "SET execution.checkpointing.interval=5min;"
                                + Scripts.topic("visits", "id INT, `at` TIMESTAMP(3), seen AS PROCTIME()", "json")
                                + Scripts.target("t", ROWS)
                                + Scripts.target(
                                        "log",
                                        "city STRING, `at` TIMESTAMP(3)",
                                        "'sink.buffer-flush.max-rows' = '1'",
                                        "'sink.buffer-flush.interval' = '1s'")
                                + "INSERT INTO `log` SELECT t.city, v.`at` FROM visits AS v JOIN t FOR SYSTEM_TIME AS OF v.seen ON t.id = v.id;")
                .start()
                .await("STREAMING");
        String early = service.call("POST", "/pipeline/savepoints").path("path").asText();
        Await.until(
                "both are read",
                RealServers.PATIENCE,
                () -> service.status().at("/counts/sinks/log").asInt() == 2);
        // The state that this leaves still holds the rows, as one does after a kill right behind the write.
        service.pause().process().kill();
        service.start().await("PAUSED").resume().await("STREAMING");

        servers.awaitRows(
                "SELECT city, CAST(at AS CHAR) FROM ${DB}.log",
                Collections.nCopies(2, List.of("oslo", "2025-03-30 02:30:00.500")));

        servers.kafka.write(servers.topic("visits"), null, "{\"id\":1}");
        Await.until(
                "it is read",
                RealServers.PATIENCE,
                () -> service.status().at("/counts/sinks/log").asInt() == 1);
        service.process().terminate();
        service.with("TAILRACE_STATE_DIR", servers.scratch.directory("older").toString())
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_STATE_RECOVERY_PATH", early);
        RealServers.assertStops(service.inProcess().start(), "TARGET_AHEAD", "twice");
    }

    @Test
    void moreKeysThanTheHeapHoldsChangeInOneCheckpoint() throws Exception {
        // Every other test's service would have to read past these rows in the shared server's binlog.
        servers.ownMySql(Optional.empty(), "--skip-log-bin");
        servers.mysql.allowWrites(servers.database);
        servers.processes()
                .service()
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Xmx160m")
                .script(
                        "job.sql",
                        """
                        SET execution.checkpointing.interval=5min;
                        CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '20000', 'rows-per-second' = '1000000');
                        """ + Scripts.target("wide", "id INT, filler STRING, PRIMARY KEY (id) NOT ENFORCED")
                                + "INSERT INTO wide SELECT id, REPEAT(CAST(MOD(id, 10) AS STRING), 10000) FROM numbers;")
                .start()
                .await("FINISHED");

        servers.awaitRows(
                "SELECT COUNT(*), SUM(LENGTH(filler)) FROM ${DB}.wide", List.of(List.of("20000", "200000000")));
    }
}
