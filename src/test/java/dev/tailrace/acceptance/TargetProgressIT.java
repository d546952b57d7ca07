package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.FROM_TABLE;
import static dev.tailrace.acceptance.CitySums.ROWS;
import static dev.tailrace.acceptance.CitySums.SUMS;
import static dev.tailrace.acceptance.RealServers.assertStops;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** W4: a MySQL target that is not where its pipeline left it. */
final class TargetProgressIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    @Test
    void anIdlePipelineNoticesAnOldDumpATruncateAndADrop() throws Exception {
        Service service = servers.run(FROM_TABLE);
        sums.await(List.of("oslo", "0"));
        servers.sql(dump("sums", "old"));
        servers.sql("UPDATE t SET n = 5");
        sums.await(List.of("oslo", "5"));
        servers.sql(dump("sums", "newest"));

        for (String mishap : List.of(restore("old", "sums"), "TRUNCATE sums", "DROP TABLE sums")) {
            servers.sql(mishap);
            assertStops(service, "TARGET_BEHIND", "sums");
            assertStops(service.resume(), "TARGET_BEHIND", "sums");
            servers.sql(restore("newest", "sums"));
            service.resume().await("STREAMING");
        }

        servers.sql("ALTER TABLE sums MODIFY n DECIMAL(20, 2), ADD note TEXT", "UPDATE t SET n = 6");
        sums.await(List.of("oslo", "6.00"));
    }

    @Test
    void anOldDumpIsNoticedUnderWritesThatChangeLittle() throws Exception {
        servers.sql(Scripts.numbered("INSERT INTO t SELECT n + 1, n, 0 FROM numbers", 200));
        Service service = servers.run(FROM_TABLE.replace("SUM(n)", "COUNT(*)"));
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.sums", List.of(List.of("201")));
        servers.sql(dump("sums", "old"), "INSERT INTO t VALUES (0, 'oslo', 0)");
        servers.awaitRows("SELECT n FROM ${DB}.sums WHERE city = 'oslo'", List.of(List.of("2")));

        try (Repeater writes = new Repeater(servers, "UPDATE t SET n = n + 1 WHERE id > 1; DO SLEEP(0.1)")) {
            Await.until("many rows were written since", RealServers.PATIENCE, () -> writes.runs() > 10);
            service.pause();
            servers.sql(restore("old", "sums"));
            assertStops(service.resume(), "TARGET_BEHIND", "sums");
        }
    }

    @Test
    void anOlderSavepointTakesNothingBack() throws Exception {
        Service service = servers.run(FROM_TABLE);
        sums.await(List.of("oslo", "0"));
        String early = service.savepoint();
        servers.sql("UPDATE t SET city = 'bergen'");
        sums.await(List.of("bergen", "0"));
        service.stop();

        service.with("TAILRACE_STATE_DIR", servers.scratch.directory("older").toString())
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_STATE_RECOVERY_PATH", early);
        assertStops(service.start(), "TARGET_AHEAD", "after the saved state");
        sums.await(List.of("bergen", "0"));
    }

    @Test
    void aTableWithNoKeyIsWatchedToo() throws Exception {
        servers.kafka.create(servers.topic("visits"), 1);
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":1,\"share\":0.1}");
        String columns = "id INT, share FLOAT";
        Service service = servers.run(Scripts.topic("visits", columns, "json")
                + Scripts.target("log", columns)
                + "INSERT INTO `log` SELECT * FROM visits;");
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.log", List.of(List.of("1")));
        servers.sql(dump("log", "old"));
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":2,\"share\":0.1}");
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.log", List.of(List.of("2")));
        servers.sql(dump("log", "newest"));

        // MySQL keeps the time of a table's creation in seconds.
        for (String mishap : List.of("DO SLEEP(1);" + restore("old", "log"), "TRUNCATE log")) {
            servers.sql(mishap);
            assertStops(service, "TARGET_BEHIND", "log");
            servers.sql(restore("newest", "log"));
            service.resume().await("STREAMING");
        }
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":3}");
        servers.awaitRows("SELECT SUM(id) FROM ${DB}.log", List.of(List.of("6")));
    }

    @Test
    void aFailoverToAReplicaThatIsBehindStopsUntilItHasCaughtUp() throws Exception {
        MySql primary = replicating(1);
        MySql replica = replicating(2);
        replica.follow(primary);
        primary.execute("CREATE DATABASE " + servers.database);
        primary.allowWrites(servers.database);
        String total = "SELECT n FROM " + servers.topic("sums");
        try (Proxy address = new Proxy(primary.port())) {
            Service service = servers.run(
                    Scripts.captured("t", ROWS) + SUMS.replace("${MYSQL_PORT}", String.valueOf(address.port())));
            Await.until(
                    "it is written",
                    RealServers.PATIENCE,
                    () -> !primary.rows(total).isEmpty());
            replica.catchUpWith(primary);
            replica.execute("STOP REPLICA SQL_THREAD");
            servers.sql("UPDATE t SET n = 5");
            Await.until(
                    "it is written",
                    RealServers.PATIENCE,
                    () -> primary.rows(total).equals(List.of(List.of("5"))));

            address.leadTo(replica.port());
            address.cut();
            assertStops(service, "TARGET_BEHIND", "sums");
            servers.sql("INSERT INTO t VALUES (2, 'oslo', 2)");
            assertStops(service.resume(), "TARGET_BEHIND", "sums");
            assertThat(replica.rows(total)).containsExactly(List.of("0"));

            replica.execute("START REPLICA");
            replica.catchUpWith(primary);
            service.resume().await("STREAMING");
            Await.until(
                    "it goes on",
                    RealServers.PATIENCE,
                    () -> replica.rows(total).equals(List.of(List.of("7"))));
            service.stop();
        }
    }

    private MySql replicating(int serverId) throws IOException, SQLException {
        return MySql.start(
                servers.scratch,
                ObjectArrays.concat(
                        RealServers.UNSYNCED_MYSQL,
                        new String[] {"--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--server-id=" + serverId},
                        String.class));
    }

    private static String dump(String table, String copy) {
        return "CREATE TABLE %2$s LIKE %1$s; INSERT INTO %2$s SELECT * FROM %1$s".formatted(table, copy);
    }

    /** In one step, so that the service never finds the table missing or empty. */
    private static String restore(String copy, String table) {
        return "CREATE TABLE IF NOT EXISTS %2$s LIKE %1$s; %3$s; RENAME TABLE %2$s TO replaced, loaded TO %2$s; DROP TABLE replaced"
                .formatted(copy, table, dump(copy, "loaded"));
    }
}
