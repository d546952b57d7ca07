package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;

/** The statements that change a target's rows. */
final class RowStatements {
    /** From so many rows on, a statement for each is what takes the time. */
    static final int BULK = 100;

    private static final int DUPLICATE_KEY = 1062;
    private static final int ROW_IS_REFERRED_TO = 1451;
    /** Beside the SQL states of class 22: a NULL, a truncation, a missing or a wrong value, a foreign key, a CHECK. */
    private static final Set<Integer> REFUSED_VALUES = Set.of(1048, 1265, 1364, 1366, 1452, 3819);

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
    private final String bulkDelete;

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
        this.bulkDelete = IntStream.range(0, BULK)
                .mapToObj(row -> columns.isKey(Parameters.prefixOf(row)))
                .collect(joining(" OR ", "DELETE FROM " + target.quoted() + " WHERE ", ""));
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

    /** For a few rows, returns how many it found. */
    int delete(List<RowData> gone) throws SQLException {
        if (target.key().isEmpty()) {
            return 0;
        }
        List<RowData> rows = gone.stream().filter(columns::hasStorableKey).toList();
        int inBulk = rows.size() / BULK * BULK;
        try {
            key.runInGroups(connection, bulkDelete, Lists.partition(rows.subList(0, inBulk), BULK));
        } catch (SQLException e) {
            if (e.getErrorCode() != ROW_IS_REFERRED_TO) {
                throw e;
            }
            // One statement goes by the index, and these must go in the order in which they came.
            inBulk = 0;
        }
        return IntStream.of(key.run(connection, delete, rows.subList(inBulk, rows.size())))
                .sum();
    }

    /** Takes an {@link Upsert}'s clause. */
    void upsert(List<RowData> changed, String clause) throws SQLException {
        all.run(connection, insert + clause, changed);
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
