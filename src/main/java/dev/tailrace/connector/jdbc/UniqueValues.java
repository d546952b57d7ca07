package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Lets rows pass unique values among them. MySQL checks a unique key row by row, so each must first let go of its
 * value. Ids, undeclared columns and the rows of other tables that refer to them stay as they are.
 */
final class UniqueValues {
    private final RowStatements statements;
    private final Connection connection;
    private final Target target;
    private final List<RowData> rows;
    private final List<StoredColumn> undeclared;
    private final Set<Integer> lifted = new HashSet<>();

    UniqueValues(RowStatements statements, List<RowData> rows) {
        this.statements = statements;
        this.connection = statements.connection();
        this.target = statements.target();
        this.rows = rows;
        this.undeclared = statements.columns().stored().stream()
                .filter(column ->
                        !column.generated() && !statements.columns().declared().contains(column))
                .toList();
    }

    /** Gives the rows' unique columns values that no row is likely to have or want, which no other session sees. */
    void park() throws SQLException {
        Set<String> unique =
                JdbcCalls.rows(connection, "SHOW INDEX FROM " + target.quoted() + " WHERE Non_unique = 0").stream()
                        .map(part -> part.get(4))
                        .collect(toSet());
        List<String> assignments = new ArrayList<>();
        List<StoredColumn> declared = statements.columns().declared();
        for (int position = 0; position < declared.size(); position++) {
            StoredColumn column = declared.get(position);
            if (unique.contains(column.name()) && !target.key().contains(position)) {
                assignments.add(column.quoted() + " = " + freeValue(column, "@greatest" + position));
            }
        }
        if (!assignments.isEmpty()) {
            withoutForeignKeys(() -> {
                for (int index = 0; index < rows.size(); index++) {
                    JdbcCalls.execute(connection, "SET @step = " + (rows.size() + index + 1));
                    onRow(index, "UPDATE %s SET %s".formatted(target.quoted(), String.join(", ", assignments)));
                }
            });
        }
    }

    /** For where no value is free: takes the rows out, and keeps their undeclared columns in the session's variables. */
    void liftRows() throws SQLException {
        withoutForeignKeys(() -> {
            for (int index = 0; index < rows.size(); index++) {
                for (int column = 0; column < undeclared.size(); column++) {
                    statements
                            .key()
                            .run(
                                    connection,
                                    "SET %s = (SELECT %s FROM %s%s)"
                                            .formatted(
                                                    variable(index, column),
                                                    undeclared.get(column).quoted(),
                                                    target.quoted(),
                                                    whereKey()),
                                    List.of(rows.get(index)));
                }
                if (statements.delete(List.of(rows.get(index))) > 0) {
                    lifted.add(index);
                }
            }
        });
    }

    void putBack(int index) throws SQLException {
        List<StoredColumn> kept = lifted.contains(index) ? undeclared : List.of();
        Parameters all = Parameters.all(target);
        all.run(
                connection,
                "INSERT INTO %s (%s) VALUES (%s%s)"
                        .formatted(
                                target.quoted(),
                                Stream.concat(statements.columns().declared().stream(), kept.stream())
                                        .map(StoredColumn::quoted)
                                        .collect(joining(", ")),
                                all.list(),
                                IntStream.range(0, kept.size())
                                        .mapToObj(column -> ", " + variable(index, column))
                                        .collect(joining())),
                List.of(rows.get(index)));
    }

    private String freeValue(StoredColumn column, String greatest) throws SQLException {
        if (column.nullable()) {
            return "NULL";
        }
        if (column.isA("(var)?(char|binary)")) {
            return "LEFT(SHA2(@step, 256), %s)".formatted(column.type().replaceAll("\\D", ""));
        }
        JdbcCalls.execute(
                connection, "SET %s = (SELECT MAX(%s) FROM %s)".formatted(greatest, column.quoted(), target.quoted()));
        return greatest + (column.isA("date|datetime|timestamp") ? " + INTERVAL @step DAY" : " + @step");
    }

    private void onRow(int index, String statement) throws SQLException {
        statements.key().run(connection, statement + whereKey(), List.of(rows.get(index)));
    }

    private String whereKey() {
        return statements.columns().whereKey(Parameters.PREFIX);
    }

    /** Or the step would be refused, or cascade. */
    private void withoutForeignKeys(ThrowingRunnable<SQLException> step) throws SQLException {
        JdbcCalls.execute(connection, "SET @checks = @@foreign_key_checks, foreign_key_checks = OFF");
        try (Restorer unused = () -> JdbcCalls.execute(connection, "SET foreign_key_checks = @checks")) {
            step.run();
        }
    }

    private interface Restorer extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private static String variable(int row, int column) {
        return "@kept%d_%d".formatted(row, column);
    }
}
