package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.Scripts.captured;
import static dev.tailrace.acceptance.Scripts.target;
import static dev.tailrace.acceptance.Scripts.topic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No row is dropped for its time without a trace. */
final class EventTimeIT {
    private static final String SALES =
            "id INT, amount INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND";
    private static final String HOURLY =
            " SELECT HOUR(window_start), SUM(amount) FROM TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end;";
    private static final String HOURLY_AS_OF_OLD =
            " SELECT HOUR(TUMBLE_START(ts, INTERVAL '1' HOUR)), SUM(amount) FROM sales GROUP BY TUMBLE(ts, INTERVAL '1' HOUR);";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void aSnapshotIsNeverLateAndARefundReachesItsHour() throws Exception {
        servers.sql(
                "CREATE TABLE sales (id INT PRIMARY KEY, amount INT, ts DATETIME(3))",
                "INSERT INTO sales VALUES (0, 0, '2026-03-01 05:00:00')",
                Scripts.numbered(
                        "INSERT INTO sales SELECT n, 1, '2026-03-01' + INTERVAL n % 2 HOUR FROM numbers", 4_000));
        String keyed = "h BIGINT, amount INT, PRIMARY KEY (h) NOT ENFORCED";
        Service service = servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        captured(
                                        "sales",
                                        SALES + ", PRIMARY KEY (id) NOT ENFORCED",
                                        "'scan.incremental.snapshot.chunk.size' = '500'")
                                + target("hours", keyed) + target("old_hours", keyed)
                                + topic("closed", "h BIGINT, amount INT", "json")
                                + "INSERT INTO hours" + HOURLY + "INSERT INTO old_hours" + HOURLY_AS_OF_OLD
                                + "INSERT INTO closed" + HOURLY)
                .start()
                .await("STREAMING");
        assertThat(servers.values("closed", 2))
                .containsExactlyInAnyOrder("{\"h\":0,\"amount\":2000}", "{\"h\":1,\"amount\":2000}");
        assertThat(service.status().at("/watermarks/sales/time").asText()).isEqualTo("2026-03-01T04:59:55Z");

        servers.sql(
                "UPDATE sales SET amount = -9 WHERE id = 2", "INSERT INTO sales VALUES (-1, 7, '2026-03-01 01:30:00')");
        servers.awaitRows(
                "SELECT h, a.amount, b.amount FROM ${DB}.hours a JOIN ${DB}.old_hours b USING (h) WHERE h < 2 ORDER BY h",
                List.of(List.of("0", "1990", "1990"), List.of("1", "2007", "2007")));
        assertThat(servers.values("rejected", 3)).hasSize(3).anyMatch(row -> row.contains("\"amount\":7"));
    }

    @Test
    void aLateMessageIsRejectedWhereItsWindowIsFinal() throws Exception {
        servers.kafka.create(servers.topic("sales"), 2);
        sell(1, "\"2026-03-01 00:10:00\"");
        Service service = servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        topic("sales", SALES, "json") + topic("closed", "h BIGINT, amount INT", "json")
                                + "INSERT INTO closed" + HOURLY + "INSERT INTO closed" + HOURLY_AS_OF_OLD)
                .start()
                .await("STREAMING");
        assertThat(service.status()
                        .at("/watermarks")
                        .path(servers.topic("sales"))
                        .path("waitingFor")
                        .asText())
                .startsWith("a newer message in " + servers.topic("sales") + "-");

        // The other partition stays empty.
        sell(2, "\"2026-03-01 01:10:00\"");
        assertThat(servers.values("closed", 2)).containsOnly("{\"h\":0,\"amount\":1}");
        service.pause().resume().await("STREAMING");
        sell(4, "\"2026-03-01 00:20:00\"");
        sell(8, "\"2026-03-01 01:01:00\"");
        sell(16, "null");
        sell(32, "\"2026-03-01 02:10:00\"");

        assertThat(servers.values("closed", 4))
                .hasSize(4)
                .containsOnly("{\"h\":0,\"amount\":1}", "{\"h\":1,\"amount\":10}");
        assertThat(servers.values("rejected", 4))
                .map(row -> Fold.parse(row).path("amount").asInt())
                .containsExactlyInAnyOrder(4, 4, 16, 16);
    }

    @Test
    void aRowIsLateByTheWatermarkOfTheOperatorThatGetsIt() throws Exception {
        servers.kafka.create(servers.topic("sales"), 1);
        servers.kafka.create(servers.topic("visits"), 1);
        String hours = "(SELECT * FROM TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' HOUR))";
        servers.kafka.write(servers.topic("visits"), "k", "{\"id\":1,\"ts\":\"2026-03-01 00:01:00\"}");
        sell(1, "\"2026-03-01 00:10:00\"");
        sell(2, "\"2026-03-01 02:10:00\"");
        Service service = servers.service()
                .with("TAILRACE_NAME", servers.database)
                .script(
                        "job.sql",
                        "SET 'parallelism.default' = '2'; SET 'table.exec.source.idle-timeout' = '2s';"
                                + topic("sales", SALES, "json") + topic("visits", SALES, "json")
                                + topic("pairs", "amount INT", "json")
                                + "INSERT INTO pairs SELECT s.amount FROM %s s JOIN %s v ON s.window_start = v.window_start AND s.window_end = v.window_end AND s.id = v.id;"
                                        .formatted(hours.formatted("sales"), hours.formatted("visits"))
                                + "SELECT amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY ts) AS n FROM %s) WHERE n = 1;"
                                        .formatted(hours.formatted("sales")))
                .start()
                .await("STREAMING");
        // The visits fall idle, and the sales alone close the first hour.
        AtomicInteger seconds = new AtomicInteger();
        Awaitility.await().until(() -> {
            sell(3, "\"2026-03-01 02:%02d:%02d\"".formatted(11 + seconds.get() / 60, seconds.getAndIncrement() % 60));
            return !servers.kafka.read(servers.topic("pairs")).isEmpty();
        });

        servers.kafka.write(servers.topic("visits"), "k", "{\"id\":7,\"ts\":\"2026-03-01 00:02:00\"}");
        assertThat(servers.values("rejected", 1)).singleElement().asString().contains("\"id\":7");
        sell(4, "\"2026-03-01 00:00:00\"");
        servers.awaitView(service, "query1", "{amount:4}", "{amount:2}");
    }

    private void sell(int amount, String time) {
        servers.kafka.write(servers.topic("sales"), "k", "{\"id\":1,\"amount\":%d,\"ts\":%s}".formatted(amount, time));
    }
}
