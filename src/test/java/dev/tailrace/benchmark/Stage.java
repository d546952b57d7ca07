package dev.tailrace.benchmark;

import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** The servers that every contender runs on, and the rows that it reads. */
record Stage(Scratch scratch, MySql mysql, Kafka kafka) {
    static final String DATABASE = "bench";
    static final int ROWS_PER_STATEMENT = 1000;

    /** As stock Flink declares the table. */
    static final String FLINK_COLUMNS = """
            id BIGINT, customer BIGINT, product INT, quantity INT, price DECIMAL(12, 2), status STRING, city STRING, note STRING,
            created TIMESTAMP(3), updated TIMESTAMP(0), PRIMARY KEY (id) NOT ENFORCED""";

    static Stage start(Scratch scratch) throws IOException, SQLException {
        MySql mysql = MySql.start(scratch, "--innodb-buffer-pool-size=2G", "--default-time-zone=+00:00");
        mysql.execute(
                "CREATE DATABASE " + DATABASE,
                "CREATE TABLE bench.numbers (PRIMARY KEY (n)) WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < %d) SELECT n FROM c"
                        .formatted(ROWS_PER_STATEMENT));
        mysql.allowWrites(DATABASE);
        return new Stage(scratch, mysql, Kafka.start(scratch, List.of("-Xmx1g")));
    }

    /** With its defaults, unless the benchmark was started with TAILRACE_JAVA_OPTIONS. */
    ServiceProcess service() throws IOException {
        return new ServiceProcess(scratch)
                .on(mysql, kafka)
                .with("TAILRACE_JAVA_OPTIONS", System.getenv().getOrDefault("TAILRACE_JAVA_OPTIONS", ""));
    }

    /** With one row, of id 0, whose message shows that a contender has started. */
    void createTable(String table) throws SQLException {
        mysql.execute(
                "DROP TABLE IF EXISTS bench." + table,
                """
                CREATE TABLE bench.%s (id BIGINT PRIMARY KEY, customer BIGINT, product INT, quantity INT, price DECIMAL(12, 2),
                  status VARCHAR(16), city VARCHAR(32), note VARCHAR(100), created DATETIME(3), updated DATETIME)""".formatted(table),
                "INSERT INTO bench.%s (id, quantity) VALUES (0, 0)".formatted(table));
    }

    /** Ten columns, about 130 bytes a row in the binlog, with ids from 1. */
    void fill(String table, int rows) throws SQLException {
        mysql.execute(IntStream.range(0, rows / ROWS_PER_STATEMENT)
                .mapToObj(batch -> """
                        INSERT INTO bench.%s SELECT id, id * 7919 %% 1000003, id %% 5000, id %% 9 + 1, id * 31 %% 100000 / 100,
                          ELT(id %% 4 + 1, 'new', 'paid', 'shipped', 'returned'), CONCAT('city-', id %% 977), SHA2(id, 256),
                          '2026-01-01' + INTERVAL id * 1001000 MICROSECOND, '2026-06-01' + INTERVAL id SECOND
                        FROM (SELECT n + %d AS id FROM bench.numbers) AS ids""".formatted(table, batch * ROWS_PER_STATEMENT))
                .toArray(String[]::new));
    }
}
