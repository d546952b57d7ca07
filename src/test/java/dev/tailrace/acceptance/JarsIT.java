package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Functions from the user's own jars. */
final class JarsIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void aFunctionRunsAndItsFailureIsNotRetried() throws Exception {
        Path jar = HalvingJar.named(servers.scratch, "Halve");
        servers.kafka.create(servers.topic("numbers"), 1);
        servers.kafka.write(servers.topic("numbers"), null, "{\"n\":8}");
        Service service = servers.service()
                .with(
                        "TAILRACE_JARS",
                        HalvingJar.named(servers.scratch, "FromSetting")
                                .getParent()
                                .toString())
                .script(
                        "job.sql",
                        Scripts.topic("numbers", "n INT", "json")
                                + """
                        ADD JAR 'file://%s';
                        CREATE FUNCTION a AS 'Added';
                        CREATE TEMPORARY SYSTEM FUNCTION b AS 'Halve' LANGUAGE JAVA USING JAR '%s';
                        CREATE FUNCTION c AS 'FromSetting';
                        SELECT a(b(c(n))) AS n FROM numbers;
                        """.formatted(HalvingJar.named(servers.scratch, "Added"), jar))
                .start();
        servers.awaitView(service.await("STREAMING"), "query1", "{n:1}");

        servers.kafka.write(servers.topic("numbers"), null, "{\"n\":3}");
        RealServers.assertStops(service, "QUERY_FAILED", "odd");
    }

    @Test
    void aBatchHasThemTooAndOnlyLocalOnes() throws Exception {
        assertThat(servers.processes()
                        .service()
                        .script(
                                "job.sql",
                                "CREATE FUNCTION f AS 'InBatch' USING JAR '%s'; SELECT f(n) AS n FROM (VALUES (4)) t (n);"
                                        .formatted(HalvingJar.named(servers.scratch, "InBatch")))
                        .sql())
                .containsExactly("{\"n\":2}");
        assertThat(servers.service()
                        .script("job.sql", "ADD JAR 'http://127.0.0.1:1/f.jar';")
                        .check()
                        .output())
                .contains("job.sql:1:9: this jar cannot be used: it is not a local path");
    }
}
