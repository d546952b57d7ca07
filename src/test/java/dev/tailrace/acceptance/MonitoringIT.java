package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The alert rules and the dashboard, on a real Prometheus. */
@Tag("system-programs")
final class MonitoringIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void theAlertsFireWhenTheyShould() throws Exception {
        Child promtool = servers.scratch.start(new ProcessBuilder(
                "promtool",
                "test",
                "rules",
                Checkout.ROOT.resolve("src/test/resources/fixtures/alerts.yml").toString()));

        assertThat(promtool.exitCode()).as(promtool.output()).isZero();
    }

    @Test
    void everyQueryOfTheDashboardHasData() throws Exception {
        String columns = "id INT, PRIMARY KEY (id) NOT ENFORCED";
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        ServiceProcess service = servers.processes()
                .run(Scripts.captured("t", columns) + Scripts.topic("copy", columns, "changelog-json")
                        + "INSERT INTO copy SELECT * FROM t; SELECT * FROM copy;");
        Path home = servers.scratch.directory("prometheus");
        String address = "127.0.0.1:" + Scratch.freePort();
        Files.writeString(home.resolve("prometheus.yml"), """
                rule_files: ['%s']
                scrape_configs:
                  - {job_name: tailrace, scrape_interval: 1s, metrics_path: /q/metrics, static_configs: [{targets: ['127.0.0.1:%d']}]}
                """.formatted(
                        Checkout.ROOT.resolve("docker/prometheus/alerts.yml"), service.port()));
        servers.scratch.start(new ProcessBuilder(
                        "prometheus",
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=" + address)
                .directory(home.toFile()));

        List<String> queries = Fold.parse(Files.readString(Checkout.ROOT.resolve("docker/grafana/fleet.json")))
                .findValuesAsText("expr");
        assertThat(queries).hasSizeGreaterThan(10);
        for (String query : queries) {
            Awaitility.await(query)
                    .atMost(RealServers.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(RestAssured.given()
                                    .queryParam(
                                            "query",
                                            query.replace("$pipeline", ".+").replace("$__rate_interval", "1m"))
                                    .get("http://" + address + "/api/v1/query")
                                    .jsonPath()
                                    .<List<String>>getList("data.result.value"))
                            .isNotEmpty()
                            .noneMatch(sample -> sample.get(1).equals("NaN")));
        }
    }
}
