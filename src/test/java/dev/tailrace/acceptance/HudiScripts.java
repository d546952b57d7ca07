package dev.tailrace.acceptance;

import com.google.common.collect.ObjectArrays;
import java.sql.SQLException;

/** What the tests of Hudi tables share. The table is named {@code lake}. */
final class HudiScripts {
    static final String COLUMNS = "id BIGINT, queue STRING, opened TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED";

    /** The precombine field goes down as often as up, and sometimes to NULL. */
    static final String WRITES = """
            SET @id = FLOOR(RAND() * 300), @queue = ELT(1 + FLOOR(RAND() * 4), 'billing', 'a/b', 'returns');
            SET @opened = IF(RAND() < 0.1, NULL, '2026-01-01' + INTERVAL FLOOR(RAND() * 1000) SECOND);
            INSERT INTO tickets VALUES (@id, @queue, @opened) ON DUPLICATE KEY UPDATE queue = @queue, opened = @opened;
            DELETE FROM tickets WHERE id = @id + 1 AND id % 3 = 0;
            UPDATE IGNORE tickets SET id = id + 300 WHERE id = @id + 2 AND id % 7 = 0""";

    private static final String ALL_TYPES =
            "id INT, name STRING, big BIGINT, price DECIMAL(20, 2), fine TIMESTAMP(6), born DATE, yes BOOLEAN, share DOUBLE, bits BYTES, tags ARRAY<STRING>, counts MAP<STRING, INT>, place ROW<x INT>, PRIMARY KEY (id, name) NOT ENFORCED";

    private HudiScripts() {}

    static void createTickets(RealServers servers) throws SQLException {
        servers.sql(
                "CREATE TABLE tickets (id BIGINT PRIMARY KEY, queue VARCHAR(20), opened DATETIME(3))",
                Scripts.numbered("INSERT INTO tickets SELECT n, 'billing', '2026-01-01 00:08:20' FROM numbers", 200));
    }

    static String copyTickets(String table) {
        return Scripts.captured("tickets", COLUMNS) + table + "INSERT INTO lake SELECT * FROM tickets;";
    }

    static String hudi(String columns, String partitioned, String type, String... options) {
        return "CREATE TABLE lake (%s) %s WITH (%s);\n"
                .formatted(
                        columns,
                        partitioned,
                        String.join(
                                ", ",
                                ObjectArrays.concat(
                                        "'connector' = 'hudi', 'path' = '${LAKE}/tickets', 'table.type' = '" + type
                                                + "'",
                                        options)));
    }

    static String streaming(String table) {
        return table.replace(
                "WITH (", "WITH ('read.streaming.enabled' = 'true', 'read.streaming.check.interval' = '1', ");
    }

    static String writeAllTypes() {
        return hudi(ALL_TYPES, "", "MERGE_ON_READ", "'compaction.delta_commits' = '1'") + """
            INSERT INTO lake VALUES (1, 'a,b:ø', 9007199254740993, -300.00, TIMESTAMP '2025-03-30 02:30:00.000001', DATE '2026-01-31', TRUE, 0.1, X'00FF', ARRAY['a', CAST(NULL AS STRING)], MAP['k', 1], ROW(7));
            INSERT INTO lake (id, name) VALUES (2, '');
            """;
    }
}
