package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.SQLException;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SchemaChangesIT {
    private static final String COLUMNS = "id INT, a STRING, PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5), b INT) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE)",
                "INSERT INTO t VALUES (1, 'one', 1)");
    }

    /** R11 and R12, with rows of every shape in one backlog. */
    @Test
    void tableModeFollowsWhatHappenedWhileItWasDown() throws Exception {
        ServiceProcess service = servers.processes().inOrder("t").start().await("STREAMING");
        servers.messages("t", 1);
        service.process().kill();
        servers.sql(
                "ALTER TABLE t REMOVE PARTITIONING",
                "INSERT INTO t VALUES (2, 'two', 2)",
                "ALTER TABLE t ADD c ENUM('x', 'y') DEFAULT 'y' AFTER id, DROP b",
                "INSERT INTO t (id, a) VALUES (3, 'three')",
                "CREATE TABLE odd (j JSON, INDEX ((CAST(j->'$.a' AS UNSIGNED ARRAY))), l LONG VARBINARY) /*!80023 SECONDARY_ENGINE_ATTRIBUTE = '{}' */",
                "/* by a tool */ alter table `t` rename column a to `å b`, modify c enum('w', 'x', 'y') first",
                "UPDATE t SET c = 'w' WHERE id = 3",
                "ALTER TABLE t CHANGE id ident BIGINT UNSIGNED, MODIFY `å b` TEXT",
                "INSERT INTO t VALUES ('x', 4000000000, 'longer now')",
                "DELETE FROM t WHERE ident = 3",
                "ALTER TABLE t ADD l LONG VARCHAR AFTER c",
                "INSERT INTO t VALUES ('x', 'unparsed', 5, 'five')",
                "ALTER TABLE t ADD z INT FIRST");
        service.inProcess().start();

        assertThat(servers.changes("t", 7))
                .startsWith(
                        "r {id:1,a:one,b:1}",
                        "c {id:2,a:two,b:2}",
                        "c {id:3,c:y,a:three}",
                        "u {c:w,id:3,å b:three}",
                        "c {c:x,ident:4000000000,å b:longer now}",
                        "d {c:w,id:3,å b:three}",
                        "c {c:x,l:unparsed,ident:5,å b:five}");
        assertThat(servers.messages("t", 7).get(5).key()).isEqualTo("{\"id\":3}");
        Awaitility.await().ignoreException(IllegalStateException.class).untilAsserted(() -> servers.awaitEqual("t"));
    }

    /** R10. The first shadow is older than the service, and the second is swapped in twice within one backlog. */
    @Test
    void aShadowTableThatIsSwappedInGivesItsOwnValues() throws Exception {
        servers.sql(
                "CREATE TABLE _t_gho (id INT PRIMARY KEY, extra VARCHAR(5), a VARCHAR(5), b INT)",
                "INSERT INTO _t_gho SELECT id, NULL, a, b FROM t");
        Service service = servers.inOrder("t").start().await("STREAMING");
        servers.sql(
                "RENAME TABLE t TO _t_del, _t_gho TO t",
                "DROP TABLE _t_del",
                "INSERT INTO t VALUES (2, 'extra', 'two', 2)");
        assertThat(servers.changes("t", 2)).contains("c {id:2,extra:extra,a:two,b:2}");

        service.await("it has made sure", () -> service.log().contains("Repaired: 0 missing, 0 extra, 1 different"));
        service.pause();
        for (String dropped : List.of("extra", "b")) {
            servers.sql(
                    "CREATE TABLE _t_gho LIKE t",
                    "INSERT INTO _t_gho SELECT * FROM t",
                    "ALTER TABLE _t_gho DROP " + dropped,
                    "RENAME TABLE t TO _t_del, _t_gho TO t",
                    "DROP TABLE _t_del",
                    "UPDATE t SET a = '" + dropped + "' WHERE id = 2");
        }
        service.resume();
        assertThat(servers.changes("t", 6)).containsSubsequence("u {id:2,a:extra,b:2}", "u {id:2,a:b}");
        Awaitility.await().ignoreException(IllegalStateException.class).untilAsserted(() -> servers.awaitEqual("t"));
    }

    /** R11. */
    @ParameterizedTest
    @ValueSource(strings = {"RENAME COLUMN a TO z", "DROP a, ADD a VARCHAR(5)"})
    void aScriptGoesOnWhileItsColumnsFit(String change) throws Exception {
        Service service = servers.service()
                .script(
                        "copy.sql",
                        Scripts.captured("t", COLUMNS) + Scripts.topic("copy", COLUMNS, "changelog-json")
                                + "INSERT INTO copy SELECT * FROM t;")
                .start()
                .await("STREAMING");
        servers.sql(
                "ALTER TABLE t DROP b, ADD c INT FIRST, MODIFY a VARCHAR(50)",
                "INSERT INTO t VALUES (0, 2, 'two')",
                "ALTER TABLE t " + change,
                "INSERT INTO t (id) VALUES (3)");

        RealServers.assertStops(service, "TABLE_CHANGED", "column `a`");
        assertThat(servers.values("copy", 2)).hasSize(2).contains("{\"data\":{\"id\":2,\"a\":\"two\"},\"op\":\"+I\"}");
    }

    /** W18. The second member is no ASCII, so its text depends on the column's character set. */
    @Test
    void aMemberThatIsWrittenAsBytesGivesItsText() throws Exception {
        servers.sql("ALTER TABLE t ADD size ENUM('S') CHARACTER SET latin1");
        servers.inOrder("t").start().await("STREAMING");
        servers.sql(
                "ALTER TABLE t MODIFY size ENUM('S', 0x4C) CHARACTER SET latin1",
                "INSERT INTO t (id, size) VALUES (2, 'L')",
                "ALTER TABLE t MODIFY size ENUM('S', 0x4C, x'E5') CHARACTER SET latin1",
                "INSERT INTO t (id, size) VALUES (3, 'å')");

        assertThat(servers.changes("t", 3)).endsWith("c {id:2,a:null,b:null,size:L}", "c {id:3,a:null,b:null,size:å}");
    }

    /** R8. */
    @ParameterizedTest
    @CsvSource({"TRUNCATE t, TRUNCATE", "DROP TABLE t, DROP", "ALTER TABLE t DROP PARTITION low, DROP PARTITION"})
    void rowsThatGoUnloggedStopIt(String statement, String named) throws Exception {
        Service service = servers.tableMode("t").start().await("STREAMING");
        servers.sql(statement);

        RealServers.assertStops(service, "TABLE_EMPTIED", named);
    }
}
