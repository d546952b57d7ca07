package dev.tailrace.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterators;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** MySQL's own limit: the time that it takes for a table's changes, as ready statements of a thousand rows on one connection. */
final class BareWrites {
    static final String NAME = "mysql-alone";
    private static final int ROWS_PER_STATEMENT = 1_000;
    private static final int STATEMENTS_PER_TRANSACTION = 100;

    private BareWrites() {}

    /** A change that has only a key is a delete. */
    static Measurement of(Stage stage, Totals totals, Stream<List<?>> changes) throws SQLException {
        String update = Splitter.on(", ")
                .splitToStream(totals.columnNames())
                .map("%1$s = VALUES(%1$s)"::formatted)
                .collect(joining(", "));
        Stopwatch busy = Stopwatch.createUnstarted();
        try (Connection connection = stage.mysql().connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("CREATE TABLE bench.bare (k BIGINT PRIMARY KEY, %s)".formatted(totals.columns()));
            connection.setAutoCommit(false);
            Iterator<List<List<?>>> parts = Iterators.partition(changes.iterator(), ROWS_PER_STATEMENT);
            for (int number = 1; parts.hasNext(); number++) {
                List<List<?>> part = parts.next();
                String sql =
                        "INSERT INTO bench.bare VALUES %s ON DUPLICATE KEY UPDATE %s; DELETE FROM bench.bare WHERE k IN (%s)%s"
                                .formatted(
                                        part.stream()
                                                .filter(row -> row.size() > 1)
                                                .map(BareWrites::literal)
                                                .collect(joining(",")),
                                        update,
                                        Stream.concat(
                                                        Stream.of("-1"),
                                                        part.stream()
                                                                .filter(row -> row.size() == 1)
                                                                .map(row -> row.get(0)
                                                                        .toString()))
                                                .collect(joining(",")),
                                        number % STATEMENTS_PER_TRANSACTION == 0 || !parts.hasNext() ? "; COMMIT" : "");
                busy.start();
                statement.execute(sql);
                busy.stop();
            }
            statement.execute("DROP TABLE bench.bare");
        }
        return new Measurement(totals.messages() * 1e9 / busy.elapsed().toNanos(), Double.NaN, Double.NaN, Double.NaN);
    }

    private static String literal(List<?> row) {
        return row.stream()
                .map(value -> value instanceof String ? "'" + value + "'" : value.toString())
                .collect(joining(",", "(", ")"));
    }
}
