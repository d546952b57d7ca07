package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.ROWS;
import static dev.tailrace.acceptance.RealServers.assertStops;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A MySQL target keeps each value as it is, and keeps what the script does not declare. */
final class TargetValuesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    /** W5. */
    @Test
    void aValueIsNeverStoredRounded() throws Exception {
        servers.sql(
                "CREATE TABLE prices (id INT PRIMARY KEY, total DECIMAL(20, 0), wide DECIMAL(14, 2), rate DECIMAL(9, 2))",
                "UPDATE t SET n = 1700");
        Service service = sums.service(
                "prices",
                Scripts.captured("t", ROWS)
                        + Scripts.target(
                                "prices",
                                "id INT, total DECIMAL(20, 2), wide DECIMAL(38, 2), rate DOUBLE, PRIMARY KEY (id) NOT ENFORCED")
                        + "INSERT INTO prices SELECT id, n * 0.01, n * 0.01, CAST(n AS DOUBLE) / 1000 FROM t;");
        Service.Outcome check = service.check();
        assertThat(check.exitCode()).isOne();
        assertThat(check.output())
                .containsPattern("`total` .* decimal\\(20,0\\), which would round .*\\[TABLE_MISMATCH]")
                .containsPattern("`rate` .*\\[WARNING]")
                .doesNotContain("`wide`");

        servers.sql(check.output().replaceFirst("(?s).*?run (ALTER[^\n]*), or declare.*", "$1"));
        service.start().await("STREAMING");
        String stored = "SELECT total, rate FROM ${DB}.prices";
        servers.awaitRows(stored, List.of(List.of("17.00", "1.70")));
        servers.sql("UPDATE t SET n = 1717");
        assertStops(service, "VALUE_DOES_NOT_FIT", "`rate`");
        servers.awaitRows(stored, List.of(List.of("17.00", "1.70")));

        servers.sql("ALTER TABLE prices MODIFY rate DOUBLE");
        service.resume();
        servers.awaitRows(stored, List.of(List.of("17.17", "1.717")));
        servers.sql("ALTER TABLE prices MODIFY rate DECIMAL(9, 1)", "UPDATE t SET n = 1718");
        assertStops(service, "VALUE_DOES_NOT_FIT", "`rate`");
    }

    /** W6, for each way to let go of a value: NULL, a free number, a free text, and where none is allowed. */
    @Test
    void rowsThatSwapAUniqueValueKeepTheirIdsAndOtherColumns() throws Exception {
        Map<String, String> unique = ImmutableMap.of(
                "nullable", "city VARCHAR(20) UNIQUE, n BIGINT",
                "numbered", "city VARCHAR(20), n BIGINT NOT NULL UNIQUE",
                "named", "city VARCHAR(20) NOT NULL UNIQUE, n BIGINT",
                "bounded", "city VARCHAR(20), n BIGINT NOT NULL UNIQUE CHECK (n < 3)");
        servers.sql(
                "INSERT INTO t VALUES (2, 'bergen', 1), (3, 'bodø', 2)", "CREATE TABLE deletes (source TEXT, id INT)");
        StringBuilder script = new StringBuilder(Scripts.captured("t", ROWS));
        for (String table : unique.keySet()) {
            servers.sql(
                    "CREATE TABLE %s (serial INT AUTO_INCREMENT PRIMARY KEY, id INT UNIQUE, %s, note JSON, twice INT AS (id * 2))"
                            .formatted(table, unique.get(table)),
                    "CREATE TRIGGER %1$s AFTER DELETE ON %1$s FOR EACH ROW INSERT INTO deletes VALUES ('%1$s', OLD.id)"
                            .formatted(table));
            script.append(Scripts.target(table, ROWS)).append("INSERT INTO %s SELECT * FROM t;".formatted(table));
        }
        servers.sql(
                "CREATE TABLE children (serial INT, FOREIGN KEY (serial) REFERENCES bounded (serial) ON DELETE CASCADE)");
        servers.run(script.toString());
        for (String table : unique.keySet()) {
            servers.awaitRows("SELECT COUNT(*) FROM ${DB}." + table, List.of(List.of("3")));
            servers.sql("UPDATE " + table + " SET note = JSON_ARRAY(serial, 'ø')");
        }
        servers.sql("INSERT INTO children SELECT serial FROM bounded");

        servers.sql("UPDATE t SET city = ELT(id, 'bergen', 'oslo', 'alta'), n = ELT(id, 1, 0, 2)");
        for (String table : unique.keySet()) {
            servers.awaitRows(
                    "SELECT city, n, note = JSON_ARRAY(serial, 'ø') FROM ${DB}." + table + " ORDER BY id",
                    List.of(List.of("bergen", "1", "1"), List.of("oslo", "0", "1"), List.of("alta", "2", "1")));
        }
        servers.awaitRows(
                "SELECT * FROM ${DB}.deletes ORDER BY id", List.of(List.of("bounded", "1"), List.of("bounded", "2")));
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.children", List.of(List.of("3")));
    }
}
