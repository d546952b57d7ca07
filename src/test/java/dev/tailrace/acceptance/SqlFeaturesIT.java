package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.Scripts.target;
import static dev.tailrace.acceptance.Scripts.topic;
import static dev.tailrace.acceptance.Scripts.upsertTopic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.common.io.Resources;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each feature of Flink SQL gives its rows through a kill, or is refused with the way to write it. */
final class SqlFeaturesIT {
    private static final String TABLES = topic(
                    "events",
                    "id INT, k STRING, v INT, ts TIMESTAMP(3), tags ARRAY<STRING>, pt AS PROCTIME(), WATERMARK FOR ts AS ts",
                    "json")
            + upsertTopic(
                    "rates",
                    "k STRING, rate INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts, PRIMARY KEY (k) NOT ENFORCED")
            + target("names", "k STRING, name STRING")
            + "CREATE VIEW t AS SELECT * FROM events WHERE k <> 'end';\n";

    private record Feature(String name, String statement, String outcome) {
        boolean isRefused() {
            return outcome.startsWith("refused: ");
        }
    }

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void givesItsRowsThroughAKill() throws Exception {
        List<Feature> features = features().filter(not(Feature::isRefused)).toList();
        servers.sql("CREATE TABLE names (k CHAR(1) PRIMARY KEY, name TEXT)", "INSERT INTO names VALUES ('a', 'first')");
        servers.kafka.create(servers.topic("events"), 1);
        servers.kafka.create(servers.topic("rates"), 1);
        rate("a", 2, "10:00:00");
        event(1, "a", "10:00:10", "\"x\",\"y\"");
        event(2, "b", "10:00:20", "");
        ServiceProcess killed = servers.processes()
                .run(TABLES
                        + features.stream()
                                .map(feature -> feature.statement() + ";\n")
                                .collect(joining()));
        killed.process().kill();

        rate("a", 3, "10:01:00");
        event(3, "a", "10:01:10", "\"x\"");
        rate("end", 0, "11:00:00");
        event(4, "end", "11:00:00", "");
        Service service = killed.inProcess()
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "1s")
                .start()
                .await("STREAMING");

        Awaitility.await().untilAsserted(() -> {
            SoftAssertions all = new SoftAssertions();
            for (int place = 0; place < features.size(); place++) {
                all.assertThat(Streams.stream(
                                        service.view("query" + (place + 1)).path("rows"))
                                .map(row -> Streams.stream(row)
                                        .map(value -> value.toString().replace("\"", ""))
                                        .collect(joining(","))))
                        .as(features.get(place).statement())
                        .containsExactlyInAnyOrderElementsOf(Splitter.on("; ")
                                .omitEmptyStrings()
                                .split(features.get(place).outcome()));
            }
            all.assertAll();
        });
    }

    @Test
    void orIsRefusedWithTheWayToWriteIt() throws Exception {
        SoftAssertions all = new SoftAssertions();
        for (Feature feature : features().filter(Feature::isRefused).toList()) {
            Service.Outcome check = servers.service()
                    .script("job.sql", TABLES + feature.statement())
                    .check();
            all.assertThat(check.exitCode()).as(feature.statement()).isEqualTo(1);
            all.assertThat(check.output()
                            .lines()
                            .filter(line -> !line.startsWith("  |"))
                            .collect(joining("\n")))
                    .as(feature.statement())
                    .contains("[SCRIPT_INVALID]", feature.outcome().substring("refused: ".length()))
                    .doesNotContain("correct the statement");
        }
        all.assertAll();
    }

    @Test
    void isInTheManual() throws IOException {
        String manual = Files.readString(Checkout.ROOT.resolve("docs/sql.md")).replace("`", "");

        assertThat(features().map(Feature::name)).allMatch(name -> manual.contains("\n| " + name + " |"));
    }

    private static Stream<Feature> features() throws IOException {
        return Resources.readLines(Resources.getResource("sql-features.txt"), UTF_8).stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> Splitter.on('|').trimResults().splitToList(line))
                .map(parts -> new Feature(parts.get(0), parts.get(1), parts.get(2)));
    }

    private void event(int id, String key, String time, String tags) {
        servers.kafka.write(
                servers.topic("events"),
                null,
                "{\"id\":%d,\"k\":\"%s\",\"v\":%1$d0,\"ts\":\"2026-03-01 %s\",\"tags\":[%s]}"
                        .formatted(id, key, time, tags));
    }

    private void rate(String key, int rate, String time) {
        servers.kafka.write(
                servers.topic("rates"),
                "{\"k\":\"%s\"}".formatted(key),
                "{\"k\":\"%s\",\"rate\":%d,\"ts\":\"2026-03-01 %s\"}".formatted(key, rate, time));
    }
}
