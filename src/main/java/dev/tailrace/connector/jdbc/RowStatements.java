package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * The statements that change a target's rows. There is no INSERT ... ON DUPLICATE KEY UPDATE among them: it spends an
 * AUTO_INCREMENT value on every update, and overwrites whichever row any unique key matches.
 */
final class RowStatements {
    private static final int DUPLICATE_KEY = 1062;
    /** Beside the SQL states of class 22: a NULL, a truncation, a wrong value, a foreign key, a CHECK. */
    private static final Set<Integer> REFUSED_VALUES = Set.of(1048, 1265, 1366, 1452, 3819);

    /**
     * Why MySQL did not take a row.
     *
     * @param collides whether another row holds one of its unique values, which that row may yet give up
     */
    record Refusal(String reason, boolean collides) {}

    private final Connection connection;
    private final Target target;
    private final TargetColumns columns;
    private final Parameters all;
    private final Parameters key;
    private final String insert;
    private final String update;
    private final String delete;

    RowStatements(Connection connection, Target target, TargetColumns columns) {
        this.connection = connection;
        this.target = target;
        this.columns = columns;
        this.all = Parameters.all(target);
        this.key = new Parameters(target, target.key());
        String where = columns.whereKey(Parameters.PREFIX);
        this.insert = "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        target.quoted(),
                        all.positions().stream().map(target::column).collect(joining(", ")),
                        all.list());
        this.update = "UPDATE %s SET %s%s"
                .formatted(
                        target.quoted(),
                        all.positions().stream().map(this::assignment).collect(joining(", ")),
                        where);
        this.delete = "DELETE FROM " + target.quoted() + where;
    }

    Connection connection() {
        return connection;
    }

    Target target() {
        return target;
    }

    TargetColumns columns() {
        return columns;
    }

    Parameters key() {
        return key;
    }

    /** Returns how many rows it found. */
    int delete(List<RowData> gone) throws SQLException {
        return target.key().isEmpty()
                ? 0
                : IntStream.of(key.run(connection, delete, Iterables.filter(gone, columns::hasStorableKey)))
                        .sum();
    }

    void put(List<RowData> changed) throws SQLException {
        int[] matched = target.key().isEmpty() ? new int[changed.size()] : all.run(connection, update, changed);
        all.run(
                connection,
                insert,
                IntStream.range(0, matched.length)
                        .filter(index -> matched[index] == 0)
                        .mapToObj(changed::get)
                        .toList());
    }

    /** Makes all of the step's changes, or else none. Steps do not nest. */
    Optional<Refusal> attempt(ThrowingRunnable<SQLException> step) throws SQLException {
        Savepoint before = connection.setSavepoint("put");
        try {
            step.run();
            return Optional.empty();
        } catch (SQLException e) {
            boolean duplicate = e.getErrorCode() == DUPLICATE_KEY;
            if (!duplicate
                    && !REFUSED_VALUES.contains(e.getErrorCode())
                    && !String.valueOf(e.getSQLState()).startsWith("22")) {
                throw e;
            }
            connection.rollback(before);
            return Optional.of(new Refusal(
                    MySqlErrors.describe(e), duplicate && !target.key().isEmpty()));
        }
    }

    private String assignment(int column) {
        return target.column(column) + " = :" + Parameters.PREFIX + column;
    }
}
