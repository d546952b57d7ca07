package dev.tailrace.acceptance;

import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** The setting of the tests of MySQL targets: the table {@code t}, summed by city into {@code sums}. */
final class CitySums {
    static final String ROWS = "id INT, city STRING, n BIGINT, PRIMARY KEY (id) NOT ENFORCED";
    static final String SUMS = Scripts.target("sums", "city STRING, n BIGINT, PRIMARY KEY (city) NOT ENFORCED")
            + "INSERT INTO sums SELECT city, SUM(n) FROM t GROUP BY city;";
    static final String FROM_TABLE = Scripts.captured("t", ROWS) + SUMS;
    static final String FROM_TOPIC = Scripts.topic("t", ROWS, "changelog-json") + SUMS;

    private final RealServers servers;

    CitySums(RealServers servers) {
        this.servers = servers;
    }

    void createSource() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR(20), n BIGINT)",
                "INSERT INTO t VALUES (1, 'oslo', 0)");
    }

    /** Starts the service that fills the topic of {@link #FROM_TOPIC}. */
    void publish() throws IOException {
        servers.tableMode("t")
                .with("TAILRACE_KAFKA_FORMAT", "changelog-json")
                .start()
                .await("STREAMING");
    }

    /** Not started. Each has a state of its own, and they are one pipeline if they have one name. */
    Service service(String name, String script) throws IOException {
        return servers.service().with("TAILRACE_NAME", name).script("job.sql", script);
    }

    @SafeVarargs
    final void await(List<String>... rows) {
        servers.awaitRows("SELECT city, n FROM ${DB}.sums ORDER BY CAST(city AS BINARY)", List.of(rows));
    }
}
