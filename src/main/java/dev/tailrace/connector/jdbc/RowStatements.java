package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.tailrace.problem.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The statements that change a target's rows. There is no INSERT ... ON DUPLICATE KEY UPDATE among them: it spends an
 * AUTO_INCREMENT value on every update, and overwrites whichever row any unique key matches.
 */
final class RowStatements {
    private static final int DUPLICATE_KEY = 1062;

    /** Beside the SQL states of class 22: a NULL, a truncation, a wrong value, a foreign key, a CHECK. */
    private static final Set<Integer> REFUSED_VALUES = Set.of(1048, 1265, 1366, 1452, 3819);

    private final Connection connection;
    private final Target target;
    private final int[] key;
    private final JdbcDialectConverter rows;
    private final JdbcDialectConverter keys;
    private final ProjectedRowData keyColumns;
    private final List<KeyColumn> stored;
    private final String[] parameters;
    private final String[] keyParameters;
    private final String insert;
    private final String update;
    private final String delete;

    RowStatements(Connection connection, Target target) throws SQLException {
        List<Integer> all =
                IntStream.range(0, target.type().getFieldCount()).boxed().toList();
        this.connection = connection;
        this.target = target;
        this.key = Ints.toArray(target.key());
        this.rows = new WallClockConverter(target.type());
        this.keys = new WallClockConverter((RowType) Projection.of(key).project(target.type()));
        this.keyColumns = ProjectedRowData.from(key);
        this.parameters = all.stream().map(column -> "p" + column).toArray(String[]::new);
        this.keyParameters =
                IntStream.of(key).mapToObj(column -> parameters[column]).toArray(String[]::new);

        this.stored = KeyColumn.of(target, connection);
        String where = stored.stream()
                .map(column -> column.condition(parameters[column.position()]))
                .collect(joining(" AND ", " WHERE ", ""));
        this.insert = "INSERT INTO %s (%s) VALUES (:%s)"
                .formatted(
                        target.quoted(),
                        all.stream().map(target::column).collect(joining(", ")),
                        String.join(", :", parameters));
        this.update = "UPDATE %s SET %s%s"
                .formatted(target.quoted(), all.stream().map(this::assignment).collect(joining(", ")), where);
        this.delete = "DELETE FROM " + target.quoted() + where;
    }

    /** What keeps a row from being written, where that is known without asking. */
    Optional<String> faultOf(RowData row) {
        for (int column : key) {
            if (row.isNullAt(column)) {
                return Optional.of("the key column %s is NULL".formatted(target.column(column)));
            }
        }
        for (int column = 0; column < parameters.length; column++) {
            if (!isFinite(row, column)) {
                return Optional.of("column %s is not a finite number".formatted(target.column(column)));
            }
        }
        return alteredKeyColumn(row)
                .map(column -> "the key column %s is %s, which cannot hold the value as it is"
                        .formatted(column.quoted(), column.type()));
    }

    void delete(List<RowData> gone) throws SQLException {
        if (!target.key().isEmpty()) {
            run(
                    delete,
                    keyParameters,
                    Iterables.filter(gone, this::hasStorableKey),
                    (row, statement) -> keys.toExternal(keyColumns.replaceRow(row), statement));
        }
    }

    /** Updates or inserts all the rows, or else none, and returns why MySQL refused a value. */
    Optional<String> tryPut(List<RowData> changed) throws SQLException {
        Savepoint before = connection.setSavepoint("put");
        try {
            int[] matched = target.key().isEmpty()
                    ? new int[changed.size()]
                    : run(update, parameters, changed, rows::toExternal);
            run(
                    insert,
                    parameters,
                    IntStream.range(0, matched.length)
                            .filter(index -> matched[index] == 0)
                            .mapToObj(changed::get)
                            .toList(),
                    rows::toExternal);
            return Optional.empty();
        } catch (SQLException e) {
            if (e.getErrorCode() == DUPLICATE_KEY && !target.key().isEmpty()) {
                throw ErrorCode.KEYS_COLLIDE.failure(
                        "two rows that the query tells apart are the same to a unique key of %s: %s"
                                .formatted(target.table(), MySqlErrors.describe(e)),
                        "give its key columns the collation utf8mb4_0900_bin, or a wider type if AUTO_INCREMENT has run out, then resume");
            }
            if (!REFUSED_VALUES.contains(e.getErrorCode())
                    && e.getErrorCode() != DUPLICATE_KEY
                    && !String.valueOf(e.getSQLState()).startsWith("22")) {
                throw e;
            }
            connection.rollback(before);
            return Optional.of(MySqlErrors.describe(e));
        }
    }

    /** No row has any other. A statement that names one fails, or finds the row of the key that it is rounded to. */
    private boolean hasStorableKey(RowData row) {
        for (int column : key) {
            if (!isFinite(row, column)) {
                return false;
            }
        }
        return alteredKeyColumn(row).isEmpty();
    }

    private Optional<KeyColumn> alteredKeyColumn(RowData row) {
        for (KeyColumn column : stored) {
            if (column.wouldAlter(row)) {
                return Optional.of(column);
            }
        }
        return Optional.empty();
    }

    private boolean isFinite(RowData row, int column) {
        return row.isNullAt(column)
                || switch (target.type().getTypeAt(column).getTypeRoot()) {
                    case DOUBLE -> Double.isFinite(row.getDouble(column));
                    case FLOAT -> Float.isFinite(row.getFloat(column));
                    default -> true;
                };
    }

    private interface Binder {
        void bind(RowData row, FieldNamedPreparedStatement statement) throws SQLException;
    }

    private int[] run(String sql, String[] names, Iterable<RowData> batch, Binder binder) throws SQLException {
        try (FieldNamedPreparedStatement statement =
                FieldNamedPreparedStatement.prepareStatement(connection, sql, names)) {
            for (RowData row : batch) {
                binder.bind(row, statement);
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    private String assignment(int column) {
        return target.column(column) + " = :" + parameters[column];
    }
}
