package dev.tailrace.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ObjectArrays;
import dev.tailrace.testbed.MySql;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A kind of table, and how it is written. Every one has the ten columns of an order, with ids from 1. */
enum Shape {
    NARROW(1, List.of()),
    WIDE(8, IntStream.range(0, 90).mapToObj(Shape::ofMixedTypes).toList()),
    LARGE(
            40,
            List.of(new Column(
                    "body",
                    "TEXT",
                    "STRING",
                    "CONCAT(" + String.join(", ", Collections.nCopies(5, "HEX(RANDOM_BYTES(1000))")) + ")"))),
    UUID(2, List.of(new Column("uid", "CHAR(36) DEFAULT ''", "STRING", "BIN_TO_UUID(UNHEX(MD5(id)))"))),
    /** Each row is a transaction. */
    SINGLE(4, List.of()),
    /** The log holds an update of each row. */
    UPDATES(2, List.of());

    static final int ROWS_PER_STATEMENT = 1000;

    private record Column(String name, String inMySql, String inFlink, String value) {}

    private final int divisor;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Column> more;

    Shape(int divisor, List<Column> more) {
        this.divisor = divisor;
        this.more = more;
    }

    /** So many take about as long as the given number of narrow ones. */
    int rows(int narrowRows) {
        return Math.max(1, narrowRows / divisor / ROWS_PER_STATEMENT) * ROWS_PER_STATEMENT;
    }

    /** Whether a snapshot of it differs from one of the narrow table. */
    boolean hasOwnSnapshot() {
        return this != SINGLE && this != UPDATES;
    }

    int columnCount() {
        return 10 + more.size();
    }

    String key() {
        return this == UUID ? "uid" : "id";
    }

    String flinkColumns() {
        return "id BIGINT, customer BIGINT, product INT, quantity INT, price DECIMAL(12, 2), status STRING, city STRING, note STRING, created TIMESTAMP(3), updated TIMESTAMP(0)%s, PRIMARY KEY (%s) NOT ENFORCED"
                .formatted(listed(column -> column.name() + " " + column.inFlink()), key());
    }

    /** With one row, of id 0, whose message shows that a contender has started. */
    void create(MySql mysql, String table) throws SQLException {
        mysql.execute(
                "DROP TABLE IF EXISTS bench." + table,
                """
                CREATE TABLE bench.%s (id BIGINT, customer BIGINT, product INT, quantity INT, price DECIMAL(12, 2), status VARCHAR(16),
                  city VARCHAR(32), note VARCHAR(100), created DATETIME(3), updated DATETIME%s, PRIMARY KEY (%s))""".formatted(table, listed(column -> column.name() + " " + column.inMySql()), key()),
                "INSERT INTO bench.%s (id, quantity) VALUES (0, 0)".formatted(table));
    }

    void fill(MySql mysql, String table, int rows) throws SQLException {
        String insert = """
                INSERT INTO bench.%s SELECT id, id * 7919 MOD 1000003, id MOD 5000, id MOD 9 + 1, id * 31 MOD 100000 / 100,
                  ELT(id MOD 4 + 1, 'new', 'paid', 'shipped', 'returned'), CONCAT('city-', id MOD 977), SHA2(id, 256),
                  '2026-01-01' + INTERVAL id * 1001000 MICROSECOND, '2026-06-01' + INTERVAL id SECOND%s FROM\s""".formatted(table, listed(Column::value));
        if (this == SINGLE) {
            mysql.execute(
                    "CREATE PROCEDURE bench.one_by_one() BEGIN DECLARE n INT DEFAULT 1; WHILE n <= %d DO %s (SELECT n AS id) AS ids; SET n = n + 1; END WHILE; END"
                            .formatted(rows, insert),
                    "CALL bench.one_by_one()");
            return;
        }
        mysql.execute(ObjectArrays.concat(
                "SET sql_log_bin = " + (this != UPDATES),
                inBatches(rows, insert + "(SELECT n + %d AS id FROM bench.numbers) AS ids")));
        if (this == UPDATES) {
            updateEach(mysql, table, rows);
        }
    }

    static void updateEach(MySql mysql, String table, int rows) throws SQLException {
        mysql.execute(inBatches(
                rows,
                "UPDATE bench." + table + " SET quantity = quantity + 1 WHERE id > %d ORDER BY id LIMIT "
                        + ROWS_PER_STATEMENT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static String[] inBatches(int rows, String statement) {
        return IntStream.range(0, rows / ROWS_PER_STATEMENT)
                .mapToObj(batch -> statement.formatted(batch * ROWS_PER_STATEMENT))
                .toArray(String[]::new);
    }

    private String listed(Function<Column, String> part) {
        return more.stream().map(column -> ", " + part.apply(column)).collect(joining());
    }

    private static Column ofMixedTypes(int number) {
        String name = "c" + number;
        String spread = "(id * %d MOD 100003)".formatted(number + 2);
        return switch (number % 5) {
            case 0 -> new Column(name, "INT", "INT", spread);
            case 1 -> new Column(name, "VARCHAR(40)", "STRING", "CONCAT('größe ', " + spread + ")");
            case 2 -> new Column(name, "DECIMAL(18, 4)", "DECIMAL(18, 4)", spread + " / 7");
            case 3 -> new Column(name, "DOUBLE", "DOUBLE", "NULLIF(" + spread + " MOD 1000, 0) / 8");
            default -> new Column(name, "DATE", "DATE", "DATE '2000-01-01' + INTERVAL " + spread + " MOD 9000 DAY");
        };
    }
}
