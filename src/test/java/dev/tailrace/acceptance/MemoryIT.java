package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Table mode in the 768 MiB that docs/deployment.md gives it. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
final class MemoryIT {
    private static final int LIMIT_MEBIBYTES = 768;
    private static final String LARGE = "REPEAT(MD5(RAND()), 100000000 / 32)";

    @RegisterExtension
    final RealServers servers = new RealServers();

    /** W14. */
    @Test
    void aHugeRowIsSkippedInAnotherTableAndNamedInTheCapturedOne() throws Exception {
        servers.ownMySql(Optional.empty(), "--max-allowed-packet=1G");
        servers.sql(
                "CREATE TABLE parents (id INT PRIMARY KEY, n INT, body LONGBLOB)",
                "CREATE TABLE other (id INT PRIMARY KEY, n INT, body LONGBLOB)",
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGTEXT, FOREIGN KEY (n) REFERENCES parents (id) ON UPDATE CASCADE)",
                "INSERT INTO parents VALUES (1, 1, " + LARGE + ")");
        ServiceProcess service =
                limited(servers.processes().inOrder("t")).start().await("STREAMING");
        String columns = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
        servers.run(Scripts.captured("t", columns) + Scripts.topic("slim", columns, "changelog-json")
                + "INSERT INTO slim SELECT * FROM t;");

        servers.sql(
                "INSERT INTO other SELECT * FROM parents",
                "UPDATE other SET n = 2",
                "UPDATE parents SET n = 2",
                "SET binlog_transaction_compression = ON",
                "BEGIN",
                "UPDATE other SET n = 3",
                "INSERT INTO t VALUES (1, 1, 'small')",
                "COMMIT");
        assertThat(servers.changes("t", 1)).containsExactly("c {id:1,n:1,body:small}");

        servers.sql("INSERT INTO t VALUES (7, 1, " + LARGE + ")", "UPDATE t SET n = NULL WHERE id = 7");
        RealServers.assertStops(service, "MESSAGE_TOO_LARGE", "id = 7");
        assertThat(servers.values("slim", 4)).contains("{\"data\":{\"id\":7,\"n\":null},\"op\":\"+U\"}");
        assertThatThrownBy(service::repair).hasMessageContainingAll("MESSAGE_TOO_LARGE", "the row of", "id = 7");
        servers.sql("UPDATE t SET body = 'short' WHERE id = 7");
        service.repair();
        servers.awaitEqual("t");
        assertThat(service.log()).doesNotContain("cascaded");
        assertWithinTheLimit(service, "beside 100 MB rows");
    }

    /** W14. The largest changes that are still read must fit in the heap, with every copy that is made of them. */
    @Test
    void aLargeRowIsDeliveredOrNamed() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGBLOB)");
        ServiceProcess service =
                limited(servers.processes().inOrder("t")).start().await("STREAMING");

        servers.sql(
                Scripts.numbered(
                        "INSERT INTO t SELECT n, 1, REPEAT('abc', IF(n > 2, 5500000, 7500000)) FROM numbers", 4),
                "UPDATE t SET n = 2 WHERE id > 2");

        RealServers.assertStops(service, "MESSAGE_TOO_LARGE", "{\"id\":3}");
        servers.sql("UPDATE t SET body = IF(id = 4, REPEAT('abc', 11000000), '') WHERE id > 2");
        assertThatThrownBy(service::repair).hasMessageContainingAll("MESSAGE_TOO_LARGE", ":4}");
        assertWithinTheLimit(service, "at the largest rows");
    }

    /** W15. */
    @Test
    void repairsAndLargeRowsStayWithinTheLimit() throws Exception {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, body LONGTEXT)",
                Scripts.numbered("INSERT INTO t SELECT n, REPEAT(MD5(n), 16) FROM numbers", 100_000));
        ServiceProcess service =
                limited(servers.processes().tableMode("t")).start().await("STREAMING");
        for (int round = 0; round < 9; round++) {
            assertThat(service.repair().path("match").asBoolean()).isTrue();
        }
        assertWithinTheLimit(service, "after nine repairs");

        for (int id = -16; id < 0; id++) {
            servers.sql("INSERT INTO t VALUES (%d, REPEAT(MD5(%1$d), 20000000 / 32))".formatted(id));
        }
        assertThat(service.verify().path("match").asBoolean()).isTrue();
        assertThat(service.verify().path("match").asBoolean()).isTrue();
        assertThat(service.repair().path("match").asBoolean()).isTrue();
        assertWithinTheLimit(service, "after verifying 20 MB rows");
    }

    @Test
    void aFullHeapIsNamedAtTheNextStartAndStopsThePipelineIfItRepeats() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
        ServiceProcess service = servers.processes()
                .service()
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Xmx200m")
                .script(
                        "job.sql",
                        Scripts.captured("t", "id INT, n INT") + "SELECT id, CHAR_LENGTH(REPEAT('x', n)) FROM t;")
                .start()
                .await("STREAMING");
        servers.sql("INSERT INTO t VALUES (1, 300000000)");
        assertThat(service.process().exitCode()).isEqualTo(3);
        assertThat(service.log()).contains("ends [OUT_OF_MEMORY]\n");

        for (int start = 0; start < 2; start++) {
            assertThat(service.runToItsEnd().output()).containsPattern("RECOVERING .* full heap.*\\[OUT_OF_MEMORY]");
        }
        RealServers.assertStops(service.start(), "OUT_OF_MEMORY", "each of the last 3");
        service.stop();

        service.with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Xmx2g")
                .start()
                .await("STREAMING");
        servers.awaitView(service, "query1", "{id:1,EXPR$1:300000000}");
    }

    private static ServiceProcess limited(ServiceProcess service) {
        return service.with("TAILRACE_JAVA_OPTIONS", "-XX:MaxRAM=" + LIMIT_MEBIBYTES + "m");
    }

    private static void assertWithinTheLimit(ServiceProcess service, String when) throws IOException {
        long peak = Files.readAllLines(
                        Path.of("/proc/" + service.process().handle().pid(), "status"))
                .stream()
                .filter(line -> line.startsWith("VmHWM"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
                .sum();
        System.out.println("Peak resident memory " + when + ": " + peak + " MiB");
        assertThat(peak).as(when).isBetween(1L, (long) LIMIT_MEBIBYTES);
    }
}
