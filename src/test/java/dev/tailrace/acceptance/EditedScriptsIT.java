package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A script that changes between two starts. */
final class EditedScriptsIT {
    private static final String SALES = "id INT, paid TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED";
    private static final String DAYS =
            Scripts.target("days", "paid_on DATE, n BIGINT, PRIMARY KEY (paid_on) NOT ENFORCED");
    private static final String COUNT =
            "INSERT INTO days SELECT CAST(paid AS DATE), COUNT(*) FROM sales GROUP BY CAST(paid AS DATE);";
    private static final String TOTALS = "SELECT paid_on, n FROM ${DB}.days ORDER BY 1";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createSales() throws SQLException {
        servers.sql(
                "CREATE TABLE sales (id INT PRIMARY KEY, paid TIMESTAMP(3))",
                "SET time_zone = '+00:00'",
                "INSERT INTO sales VALUES (1, '2026-01-31 23:30:00'), (2, '2026-01-31 23:45:00')");
    }

    /** Q17. In the other zone the deleted row would leave a day that it was never counted in. */
    @Test
    void anotherTimeZoneIsAnotherQuery() throws Exception {
        String script = Scripts.captured("sales", SALES) + DAYS + COUNT;
        Service service = servers.run(script);
        servers.awaitRows(TOTALS, List.of(List.of("2026-01-31", "2")));
        service.stop();
        servers.sql("DELETE FROM sales WHERE id = 1");

        for (String edited : List.of(
                "SET 'table.local-time-zone' = 'Asia/Tokyo';" + script,
                Scripts.captured("sales", SALES, "'server-time-zone' = 'Asia/Tokyo'") + DAYS + COUNT)) {
            service.script("job.sql", edited);
            for (Service.Outcome refused : List.of(service.check(), service.runToItsEnd())) {
                assertThat(refused.exitCode()).isEqualTo(1);
                assertThat(refused.output()).contains("STATE_MISMATCH", "time zones", "`days`");
            }
        }

        service.script("job.sql", script).start().await("STREAMING");
        servers.awaitRows(TOTALS, List.of(List.of("2026-01-31", "1")));
    }

    /** Q17. */
    @Test
    void aShuffleAndAnotherOrderChangeNeitherStateNorMessages() throws Exception {
        String envelope = "'debezium-json.envelope' = 'full'";
        String publish = "INSERT INTO copy SELECT id, paid FROM sales WHERE id < 9;";
        servers.kafka.create(servers.topic("copy"), 1);
        Service service = servers.run(Scripts.captured("sales", SALES)
                + DAYS
                + Scripts.topic("copy", SALES, "debezium-json", envelope)
                + publish
                + COUNT);
        servers.messages("copy", 2);
        service.stop();

        servers.sql("UPDATE sales SET paid = paid + INTERVAL 1 DAY WHERE id = 1", "DELETE FROM sales WHERE id = 1");
        service.script(
                        "job.sql",
                        Scripts.captured("sales", SALES)
                                + DAYS
                                + Scripts.topic("copy", SALES, "debezium-json", envelope, "'sink.parallelism' = '2'")
                                + COUNT
                                + publish)
                .start()
                .await("STREAMING");

        assertThat(servers.values("copy", 4))
                .map(Fold::parse)
                .allMatch(message -> message.at("/source/pos").asLong() > 0)
                .map(message -> message.path("op").asText() + " "
                        + message.at("/source/table").asText())
                .containsExactly("r sales", "r sales", "u sales", "d sales");
        servers.awaitRows(TOTALS, List.of(List.of("2026-01-31", "1")));
    }
}
