package dev.tailrace.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.io.File;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class OperationsIT {
    private static final String COLUMNS = "id INT, word STRING, PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void oneCheckReportsAllThatIsWrongWithAServer() throws Exception {
        servers.ownMySql(
                Optional.empty(),
                "--binlog-row-image=MINIMAL",
                "--binlog-ignore-db=" + servers.database,
                "--binlog-expire-logs-seconds=600");
        servers.sql("CREATE TABLE t (id INT)");

        Service.Outcome check = servers.tableMode("t")
                .with("TAILRACE_KAFKA_PROPERTIES_TRANSACTION_TIMEOUT_MS", "1000000")
                .check();

        assertThat(check.exitCode()).isOne();
        assertThat(check.output())
                .contains(
                        "binlog_row_image = 'MINIMAL'",
                        "fix: run SET PERSIST binlog_row_image = 'FULL'",
                        "out of its binary log",
                        "fix: remove binlog-do-db and binlog-ignore-db",
                        "has no primary key",
                        "fix: run ALTER TABLE",
                        "the brokers allow transactions of 900000 ms",
                        "fix: set TAILRACE_KAFKA_PROPERTIES_TRANSACTION_TIMEOUT_MS=900000",
                        "for only 600 seconds");
    }

    /** O1 and O2. The backlog is larger than every buffer on the way, so MySQL's own write is blocked. */
    @Test
    void aBlockedSinkShowsAsLagAndLosesNothing() throws Exception {
        servers.ownMySql(Optional.empty(), "--net-write-timeout=1");
        servers.mysql.allowWrites(servers.database);
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, word TEXT)");
        Service service = servers.run(Scripts.captured("t", COLUMNS)
                + Scripts.target("sizes", "k INT, n BIGINT, PRIMARY KEY (k) NOT ENFORCED")
                + "INSERT INTO sizes SELECT 0, COUNT(*) FROM t;");
        Await.sleep(Duration.ofSeconds(4));
        assertThat(service.status().path("lagSeconds").asDouble()).isLessThan(3);

        try (Connection blocker = servers.mysql.connect()) {
            Queries.execute(blocker, "LOCK TABLES " + servers.topic("sizes") + " WRITE");
            servers.sql("INSERT INTO t VALUES (0, '')");
            Await.sleep(Duration.ofSeconds(2));
            servers.sql(
                    Scripts.numbered("INSERT INTO t SELECT n, REPEAT('x', 10000) FROM numbers", 3000),
                    "INSERT INTO t SELECT id + 5000, word FROM t");
            Await.until(
                    "the lag has grown",
                    RealServers.PATIENCE,
                    () -> service.status().path("lagSeconds").asDouble() > 7);
        }

        servers.awaitRows("SELECT n FROM ${DB}.sizes", List.of(List.of("6002")));
        Await.until(
                "the lag is gone",
                RealServers.PATIENCE,
                () -> service.status().path("lagSeconds").asDouble() < 2);
    }

    /** O3. */
    @Test
    void aSilentNetworkIsNoticed() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)");
        try (Proxy proxy = new Proxy(servers.mysql.port())) {
            ServiceProcess service = servers.processes()
                    .tableMode("t")
                    .with("TAILRACE_MYSQL_PORT", String.valueOf(proxy.port()))
                    .start()
                    .await("STREAMING");
            proxy.set(Proxy.Flow.SWALLOWED);
            servers.sql("INSERT INTO t VALUES (1)");
            Await.until(
                    "it is not ready",
                    Duration.ofSeconds(30),
                    () -> RestAssured.get(service.url() + "/q/health/ready").statusCode() == 503);

            proxy.set(Proxy.Flow.PASSING);
            assertThat(servers.changes("t", 1)).containsExactly("c {id:1}");
        }
    }

    /** O4, and a password that is rotated. */
    @Test
    void noSecretAndNoRowLeaks() throws Exception {
        String user = servers.database;
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, word TEXT)",
                "INSERT INTO t VALUES (1, '1')",
                "CREATE USER %1$s IDENTIFIED BY 'first-secret'; GRANT ALL ON *.* TO %1$s".formatted(user));
        String script = Scripts.captured("t", COLUMNS)
                + "CREATE TABLE sums (k INT, n INT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'jdbc', 'table-name' = 'sums', 'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT}/${DB}?user=${DB}&password=${MYSQL_PASSWORD}');"
                + "INSERT INTO sums SELECT 0, SUM(CAST(word AS INT)) FROM t;";
        ServiceProcess service = servers.processes()
                .service()
                .script("job.sql", script)
                .with("MYSQL_USER", user)
                .with("MYSQL_PASSWORD", "first-secret")
                .start()
                .await("STREAMING");
        service.call("POST", "/pipeline/savepoints");
        StringBuilder seen = new StringBuilder(everything(service));
        service.process().terminate();

        servers.sql("ALTER USER " + user + " IDENTIFIED BY 'second-secret'", "INSERT INTO t VALUES (2, '2')");
        Child refused = service.command("run");
        assertThat(refused.exitCode()).isOne();
        service.with("MYSQL_PASSWORD", "second-secret").start().await("STREAMING");
        servers.awaitRows("SELECT n FROM ${DB}.sums", List.of(List.of("3")));
        assertThat(service.status().at("/counts/source/r").asInt()).isZero();

        servers.sql("INSERT INTO t VALUES (3, 'private-word')");
        RealServers.assertStops(service, "QUERY_FAILED", "cannot compute");
        assertThat(seen.append(refused.output()).append(everything(service)))
                .contains("MYSQL_ACCESS_DENIED")
                .doesNotContain("first-secret", "second-secret", "private-word");
    }

    /** O5: after a restart the server's password cache is cold, and here it offers no TLS. */
    @Test
    void reconnectsToARestartedServer() throws Exception {
        servers.ownMySql(Optional.empty(), "--tls-version=");
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)");
        servers.tableMode("t").start().await("STREAMING");
        servers.mysql.stop();
        servers.mysql.startAgain();
        servers.sql("INSERT INTO t VALUES (1)");

        assertThat(servers.changes("t", 1)).containsExactly("c {id:1}");
    }

    @Test
    void checkSaysBesideTheRunningServiceWhetherAnEditFits() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, word TEXT)");
        String script = Scripts.captured("t", COLUMNS) + "SELECT word FROM t;";
        Service service = servers.run(script);

        Service.Outcome reworded =
                service.script("job.sql", "-- words\n" + script).check();
        assertThat(reworded.exitCode()).isZero();
        assertThat(reworded.output()).contains("it fits the saved state");
        Service.Outcome changed = service.script("job.sql", script.replace("SELECT word", "SELECT UPPER(word)"))
                .check();
        assertThat(changed.exitCode()).isOne();
        assertThat(changed.output()).contains("STATE_MISMATCH");
    }

    private static String everything(ServiceProcess service) throws Exception {
        StringBuilder all = new StringBuilder(service.process().output());
        Stream.of("/pipeline", "/q/metrics", "/q/health", "/q/openapi")
                .forEach(
                        path -> all.append(RestAssured.get(service.url() + path).asString()));
        service.pause();
        for (File file : com.google.common.io.Files.fileTraverser()
                .breadthFirst(service.stateDirectory().toFile())) {
            // The work directory holds RocksDB's library, which is large.
            if (file.isFile() && file.length() < 1 << 20) {
                all.append(Files.readString(file.toPath(), ISO_8859_1));
            }
        }
        service.resume();
        return all.toString();
    }
}
