package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("system-programs")
final class DistributionIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void streamsAndJoinsFromElsewhereAsAnOrdinaryUserWithNoJavaOnPath() throws Exception {
        Path built = servers.scratch.directory("built");
        Child build = servers.scratch.start(new ProcessBuilder(
                Checkout.ROOT.resolve("src-native/build-distribution").toString(), built.toString()));
        assertThat(build.exitCode()).as(build.output()).isZero();
        Path home = Files.move(
                built.resolve("tailrace"), servers.scratch.directory("opt").resolve("moved here"));

        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 5), (2, 5)");
        String columns = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
        ServiceProcess service = servers.processes()
                .service()
                .script(
                        "job.sql",
                        Scripts.captured("t", columns) + Scripts.topic("copy", columns, "changelog-json")
                                + "INSERT INTO copy SELECT * FROM t; CREATE FUNCTION halve AS 'Halve'; SELECT halve(2 * n) AS n, COUNT(*) AS seen FROM copy GROUP BY n;")
                .with(
                        "TAILRACE_JARS",
                        HalvingJar.named(servers.scratch, "Halve").toString())
                .with("PATH", "/nowhere")
                .with("JAVA_HOME", "/nowhere")
                .with("LC_ALL", "C");
        List<String> launcher = Lists.newArrayList(home.resolve("bin/tailrace").toString());
        if (System.getProperty("user.name").equals("root")) {
            for (Path directory : List.of(
                    home.getParent().getParent(),
                    home.getParent(),
                    service.stateDirectory().getParent())) {
                Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
            }
            launcher.addAll(0, List.of("setpriv", "--reuid=10001", "--regid=10001", "--clear-groups"));
        }
        assertThat(probe(home, service)).isEqualTo(1);

        service.launcher(launcher).start().await("STREAMING");
        servers.awaitView(service, "query1", "{n:5,seen:2}");
        assertThat(Files.getAttribute(service.stateDirectory(), "unix:uid")).isNotEqualTo(0);
        assertThat(probe(home, service)).isZero();

        servers.sql("TRUNCATE t");
        service.await("FAILED");
        assertThat(probe(home, service)).isEqualTo(1);
        assertThat(service.process().terminate()).isZero();
    }

    private int probe(Path home, ServiceProcess service) throws IOException {
        ProcessBuilder probe =
                new ProcessBuilder(home.resolve("bin/tailrace-health").toString(), "ready");
        probe.environment().put("TAILRACE_HTTP_PORT", String.valueOf(service.port()));
        return servers.scratch.start(probe).exitCode();
    }
}
