package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;
import static org.hamcrest.Matchers.nullValue;

import com.google.common.base.Splitter;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class HttpIT {
    private static final String PROBLEM = "application/problem+json";

    @RegisterExtension
    final RealServers servers = new RealServers();

    private ServiceProcess service;

    @BeforeEach
    void createTable() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
        service = servers.processes().tableMode("t").with("TAILRACE_NAME", "the \"t\" table");
    }

    @Test
    void tellsAndControls() throws Exception {
        service.start().await("STREAMING");
        servers.sql("INSERT INTO t VALUES (3, 3)", "UPDATE t SET n = 9", "DELETE FROM t WHERE id = 1");
        servers.messages("t", 7);
        request()
                .get("/pipeline")
                .then()
                .statusCode(200)
                .body(
                        "name",
                        equalTo("the \"t\" table"),
                        "error",
                        nullValue(),
                        "position",
                        containsString("binlog."),
                        "lastCheckpoint.id",
                        notNullValue())
                .body("counts.source", equalTo(Map.of("r", 2, "c", 1, "u", 3, "d", 1)));
        request().get("/q/health/ready").then().statusCode(200);
        request().get("/q/openapi").then().statusCode(200).body(containsString("/pipeline/pause"));
        assertThat(Path.of(
                        request()
                                .post("/pipeline/savepoints")
                                .then()
                                .statusCode(201)
                                .extract()
                                .<String>path("path"),
                        "_metadata"))
                .exists();

        Await.sleep(Duration.ofSeconds(4));
        assertThat(metric("tailrace_source_lag_seconds")).isLessThan(3);
        assertThat(metric("tailrace_checkpoint_age_seconds")).isLessThan(3);
        assertThat(metric("tailrace_pipeline_state", "state=\"STREAMING\"")).isEqualTo(1);
        assertThat(metric("tailrace_snapshot_progress_ratio")).isEqualTo(1);
        assertThat(metric("tailrace_sink_rows_total", "sink=\"" + servers.topic("t") + "\""))
                .isEqualTo(7);
        assertThat(metric("tailrace_restarts_total")).isZero();
        assertThat(metric("tailrace_binlog_retention_left_seconds")).isBetween(29 * 86_400.0, 30 * 86_400.0);
        assertThat(metric("jvm_threads_live_threads")).isPositive();

        for (int twice = 0; twice < 2; twice++) {
            request().post("/pipeline/pause").then().statusCode(200).body("state", equalTo("PAUSED"));
        }
        request().get("/q/health/ready").then().statusCode(200);
        Await.sleep(Duration.ofSeconds(3));
        assertThat(metric("tailrace_source_lag_seconds")).isGreaterThan(3);
        for (int twice = 0; twice < 2; twice++) {
            request().post("/pipeline/resume").then().statusCode(200).body("name", notNullValue());
        }
        service.await("STREAMING");
        assertThat(metric("tailrace_source_rows_total", "op=\"u\"")).isEqualTo(3);

        request().get("/pipeline/pause").then().statusCode(405).contentType(PROBLEM);
        request().get("/nothing").then().statusCode(404).contentType(PROBLEM).body("status", equalTo(404));
    }

    @Test
    void noWebPageCanDriveIt() throws Exception {
        // With the JVM options that users get.
        service.with("TAILRACE_JAVA_OPTIONS", "").start().await("STREAMING");
        request()
                .header("Origin", "http://127.0.0.2")
                .post("/pipeline/pause")
                .then()
                .statusCode(403)
                .contentType(PROBLEM);
        request().header("Origin", "null").post("/pipeline/pause").then().statusCode(403);
        request()
                .header("Sec-Fetch-Site", "same-site")
                .post("/pipeline/pause")
                .then()
                .statusCode(403);
        request()
                .header("Host", "rebound.test")
                .header("Origin", "http://rebound.test")
                .post("/pipeline/pause")
                .then()
                .statusCode(403);
        request()
                .header("Origin", service.url())
                .get("/pipeline")
                .then()
                .statusCode(200)
                .body("state", equalTo("STREAMING"));
        assertThat(listeningAddresses()).isNotEmpty().allMatch(address -> address.endsWith("0100007F"));
    }

    @Test
    void aTokenGuardsAllButHealthAndMetrics() throws Exception {
        service.with("TAILRACE_CONTROL_TOKEN", "open-sesame").start().await("STREAMING");
        for (String path : List.of("/q/health/live", "/q/health/ready", "/q/metrics")) {
            request().get(path).then().statusCode(200);
        }
        for (String path : List.of("/", "/pipeline", "/q/openapi", "/q/health/../../pipeline")) {
            request()
                    .urlEncodingEnabled(false)
                    .get(path)
                    .then()
                    .statusCode(401)
                    .contentType(PROBLEM)
                    .header("WWW-Authenticate", "Bearer");
        }
        request()
                .header("Authorization", "Bearer open")
                .post("/pipeline/pause")
                .then()
                .statusCode(401);
        request()
                .header("Authorization", "Bearer open-sesame")
                .post("/pipeline/pause")
                .then()
                .statusCode(200);
    }

    private RequestSpecification request() {
        return RestAssured.given().baseUri(service.url());
    }

    private double metric(String name, String... labels) {
        List<String> lines = request()
                .get("/q/metrics")
                .asString()
                .lines()
                .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
                .toList();
        assertThat(lines).singleElement().asString().contains("pipeline=\"the \\\"t\\\" table\"");
        return Double.parseDouble(lines.get(0).replaceFirst(".* ", ""));
    }

    /** The local addresses of the service's listening sockets, in the kernel's notation. */
    private List<String> listeningAddresses() throws IOException {
        Path process = Path.of("/proc/" + service.process().handle().pid());
        Set<String> sockets = new HashSet<>();
        for (File descriptor : process.resolve("fd").toFile().listFiles()) {
            try {
                sockets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (NoSuchFileException closedMeanwhile) {
                // A listening socket is not one of those.
            }
        }
        List<String> addresses = new ArrayList<>();
        for (Path table : Stream.of("net/tcp", "net/tcp6")
                .map(process::resolve)
                .filter(Files::exists)
                .toList()) {
            Files.readAllLines(table).stream()
                    .map(line -> Splitter.on(' ').omitEmptyStrings().splitToList(line))
                    .filter(fields -> fields.get(3).equals("0A") && sockets.contains("socket:[" + fields.get(9) + "]"))
                    .forEach(fields -> addresses.add(fields.get(1).replaceFirst(":.*", "")));
        }
        return addresses;
    }
}
