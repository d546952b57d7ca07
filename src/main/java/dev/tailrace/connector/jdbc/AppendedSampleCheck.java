package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.commit.SinkProgress;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/** With no key, looking for a row scans the table. So the last row is looked for only in a table that was created anew. */
final class AppendedSampleCheck implements Sample.Check {
    private static final int LARGEST_ROW = 1 << 16;
    private static final int TIMED_OUT = 3024;

    private final RowStatements statements;
    private final Target target;
    private final Sample saved;
    private final List<String> layout;
    private final boolean filled;

    AppendedSampleCheck(RowStatements statements, Sample saved, boolean filled) throws SQLException {
        this.statements = statements;
        this.target = statements.target();
        this.saved = saved;
        this.filled = filled;
        this.layout = List.of(JdbcCalls.value(
                statements.connection(),
                "SELECT CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?",
                target.table()));
        if ((saved.filled() && !filled)
                || (!layout.equals(saved.layout()) && !saved.rows().isEmpty() && lacksLastRow())) {
            throw SinkProgress.behind(target.toString());
        }
    }

    @Override
    public Sample verdict(Optional<RowData> lastPut) {
        return new Sample(
                filled || lastPut.isPresent(),
                layout,
                lastPut.map(Parameters.all(target)::encode)
                        .filter(row -> row.length() < LARGEST_ROW)
                        .map(row -> List.of(new Sample.Row(row, 0, List.of())))
                        .orElse(saved.rows()));
    }

    private boolean lacksLastRow() throws SQLException {
        List<StoredColumn> columns = statements.columns().declared();
        try {
            return Parameters.all(target)
                    .ask(
                            statements.connection(),
                            List.of(saved.rows().get(0).key()),
                            (index, prefix) -> IntStream.range(0, columns.size())
                                    .mapToObj(position -> holds(columns.get(position), prefix + position))
                                    .collect(joining(
                                            " AND ",
                                            "SELECT /*+ MAX_EXECUTION_TIME(20000) */ 1 FROM " + target.quoted()
                                                    + " WHERE ",
                                            " LIMIT 1")))
                    .isEmpty();
        } catch (SQLException e) {
            if (e.getErrorCode() == TIMED_OUT) {
                return false;
            }
            throw e;
        }
    }

    /** Only some types compare equal to the value that they were given, and a NULL may have been given a default. */
    private static String holds(StoredColumn column, String parameter) {
        return "(:%1$s IS NULL OR %2$s)"
                .formatted(
                        parameter,
                        column.isA("\\w*int|decimal|varchar|\\w*text|date|datetime")
                                ? column.quoted() + " = :" + parameter
                                : "TRUE");
    }
}
