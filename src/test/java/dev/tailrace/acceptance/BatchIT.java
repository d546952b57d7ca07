package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Service;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code tailrace sql} on tables that are not in a lake. */
final class BatchIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void goesFromATopicToMySqlAndToATopic() throws Exception {
        servers.kafka.create(servers.topic("sales"), 2);
        servers.kafka.write(
                servers.topic("sales"),
                null,
                "{\"city\":\"oslo\",\"n\":1}",
                "{\"city\":\"bodø\",\"n\":2}",
                "{\"city\":\"oslo\",\"n\":4}");

        List<String> rows = servers.service()
                .script(
                        "job.sql",
                        Scripts.topic("sales", "city STRING, n INT", "json", "'scan.bounded.mode' = 'latest-offset'")
                                + Scripts.target("sums", "city STRING, n INT, PRIMARY KEY (city) NOT ENFORCED")
                                + Scripts.topic("report", "city STRING, n INT", "json")
                                + "INSERT INTO sums SELECT city, SUM(n) FROM sales GROUP BY city; INSERT INTO report SELECT city, SUM(n) FROM sales GROUP BY city; SELECT city, SUM(n) AS n FROM sales GROUP BY city ORDER BY n;")
                .sql();

        assertThat(rows).containsExactly("{\"city\":\"bodø\",\"n\":2}", "{\"city\":\"oslo\",\"n\":5}");
        assertThat(servers.values("report", 2)).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(servers.mysql.rows("SELECT * FROM " + servers.topic("sums") + " ORDER BY n"))
                .isEqualTo(RealServers.values(rows));

        Service.Outcome scan = servers.service()
                .script("job.sql", Scripts.target("sums", "city STRING") + "SELECT * FROM sums;")
                .batch();
        assertThat(scan.exitCode()).isEqualTo(1);
        assertThat(scan.output()).startsWith("job.sql:1:14: the jdbc table `sums` would be scanned");

        Service.Outcome endless = servers.service()
                .script("job.sql", Scripts.topic("sales", "n INT", "json") + "SELECT * FROM sales;")
                .batch();
        assertThat(endless.exitCode()).isEqualTo(1);
        assertThat(endless.output()).contains("use `tailrace run` for a stream");
    }

    @Test
    void exceptAllComparesTheColumnsThatAreNotSelected() throws Exception {
        String query =
                "SELECT n FROM (SELECT * FROM (VALUES (1, 'a'), (2, 'b')) l (n, s) EXCEPT ALL SELECT * FROM (VALUES (1, 'x'), (2, 'b')) r (n, s));";

        assertThat(servers.service().script("job.sql", query).sql()).containsExactly("{\"n\":1}");
        Service stream = servers.service().script("job.sql", query).start().await("FINISHED");
        servers.awaitView(stream, "query1", "{n:1}");
        stream.stop();
        servers.awaitView(stream.start().await("FINISHED"), "query1", "{n:1}");
    }

    @Test
    void anOptionHoldsFromItsPlaceOn() throws Exception {
        String query = "SELECT FROM_UNIXTIME(0) AS t;";

        assertThat(servers.service()
                        .script("job.sql", query + "SET table.local-time-zone=Asia/Tokyo;" + query + "RESET;" + query)
                        .sql())
                .map(row -> row.replaceAll(".* (..):.*", "$1"))
                .containsExactly("00", "09", "00");
    }

    @Test
    void endsAtTheFirstStatementThatFails() throws Exception {
        Child batch = servers.processes()
                .service()
                .script("job.sql", "SELECT 1 AS n;\nSELECT 1 / n FROM (VALUES (1), (0)) AS t (n);\nSELECT 3 AS n;")
                .command("sql", "--format", "json");

        assertThat(batch.exitCode()).isEqualTo(1);
        assertThat(batch.output())
                .startsWith("{\"n\":1}\njob.sql:2:1: the query cannot compute a row")
                .doesNotContain("{\"n\":3}")
                .hasLineCount(5);
    }
}
