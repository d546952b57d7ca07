package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.Scripts.captured;
import static dev.tailrace.acceptance.Scripts.target;
import static dev.tailrace.acceptance.Scripts.topic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rows that are looked up in MySQL, and whatever else is not the same each time. */
final class LookupsIT {
    private static final String KEY = ", PRIMARY KEY (id) NOT ENFORCED";
    private static final String ORDERS = captured("orders", "id INT, shop BIGINT, amount INT, pt AS PROCTIME()" + KEY);
    private static final String JOINED = " FROM orders o JOIN shops FOR SYSTEM_TIME AS OF o.pt AS s ON s.id = o.shop";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTables() throws SQLException {
        servers.sql(
                "CREATE TABLE orders (id INT PRIMARY KEY, shop BIGINT, amount INT)",
                "INSERT INTO orders VALUES (1, 1, 100), (2, 2, 30), (3, 2, 5)",
                "CREATE TABLE shops (id BIGINT UNSIGNED PRIMARY KEY, city VARCHAR(9) CHARSET latin1, level INT UNSIGNED, flag TINYINT(1), size ENUM('s', 'l'), share FLOAT, opened DATE)",
                "INSERT INTO shops VALUES (1, 'bodø', 3, 2, 'l', 7.654321, '0001-01-01'), (2, 'rome', 4, 0, 's', 0, NULL)");
    }

    @Test
    void aRowIsTakenBackWithWhatItWasCountedWith() throws Exception {
        Service service = servers.run(ORDERS
                + target(
                        "shops",
                        "id BIGINT, city STRING, level INT, flag TINYINT, size STRING, share FLOAT, opened DATE" + KEY,
                        "'lookup.cache.max-rows' = '1'",
                        "'lookup.cache.ttl' = '1ms'")
                + target("wide", "id INT, city STRING, level INT, loaded TIMESTAMP(3)" + KEY)
                + "INSERT INTO wide SELECT o.id, city, level, LOCALTIMESTAMP" + JOINED + ";"
                + "SELECT city, SUM(amount) AS n" + JOINED + " GROUP BY city;"
                + "SELECT s.*" + JOINED + " WHERE o.id = 1;"
                + "SELECT amount" + JOINED + " AND level = 3 UNION ALL SELECT -amount" + JOINED + " AND level = 4;"
                + "SELECT amount FROM (SELECT amount, RAND() AS r FROM orders) WHERE r < 2 - amount / 100;");
        servers.awaitView(service, "query1", "{city:bodø,n:100}", "{city:rome,n:35}");
        servers.awaitView(service, "query2", "{id:1,city:bodø,level:3,flag:2,size:l,share:7.654321,opened:0001-01-01}");
        servers.awaitView(service, "query3", "{amount:100}", "{amount:-30}", "{amount:-5}");
        service.pause().resume();

        servers.sql(
                "DELETE FROM shops WHERE id = 1",
                "UPDATE shops SET city = 'oslo'",
                "DELETE FROM orders WHERE id = 1",
                "UPDATE orders SET amount = 6 WHERE id = 3");
        servers.awaitView(service, "query1", "{city:rome,n:30}", "{city:oslo,n:6}");
        servers.awaitRows(
                "SELECT id, city FROM ${DB}.wide ORDER BY id", List.of(List.of("2", "rome"), List.of("3", "oslo")));
        servers.awaitView(service, "query4", "{amount:30}", "{amount:6}");

        servers.sql("UPDATE shops SET level = 4000000000", "UPDATE orders SET amount = 7");
        RealServers.assertStops(service, "VALUE_DOES_NOT_FIT", "shops, column `level`");
    }

    @Test
    void checkNamesAColumnThatCannotBeLookedUp() throws Exception {
        Service.Outcome check = servers.service()
                .script("job.sql", ORDERS + target("shops", "id BIGINT, town STRING") + "SELECT town" + JOINED)
                .check();

        assertThat(check.output()).contains("column `town` is not in MySQL table shops");
        assertThat(check.exitCode()).isEqualTo(1);
    }

    @Test
    void aChangelogTakesBackTheTimeThatItGave() throws Exception {
        servers.run(ORDERS + topic("loaded", "id INT, u STRING, loaded TIMESTAMP(3)", "changelog-json")
                + "INSERT INTO loaded SELECT id, UUID(), LOCALTIMESTAMP FROM orders WHERE id = 1;");
        String given = servers.values("loaded", 1).get(0);

        servers.sql("DELETE FROM orders");
        assertThat(servers.values("loaded", 2)).containsExactly(given, given.replace("+I", "-D"));
    }
}
