package dev.tailrace.connector.mysql;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.Suggestions;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A MySQL table's name. */
public record TableName(String database, String table) implements Serializable {
    public String quoted() {
        return Queries.quote(database) + "." + Queries.quote(table);
    }

    /** The one table that {@code database-name} and {@code table-name} mean. Each is a name, or else a pattern. */
    public TableName resolve(Connection connection) throws SQLException {
        String list = "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE'";
        List<TableName> found =
                names(Queries.rows(connection, list + " AND TABLE_SCHEMA = ? AND TABLE_NAME = ?", database, table));
        if (found.size() == 1) {
            return found.get(0);
        }
        List<TableName> all = names(Queries.rows(connection, list));
        found = all.stream()
                .filter(name -> matches(database, name.database) && matches(table, name.table))
                .toList();
        if (found.size() > 1) {
            throw new Problem(
                            ErrorCode.TABLE_MISMATCH,
                            "%s matches %d tables, among them %s and %s"
                                    .formatted(this, found.size(), found.get(0), found.get(1)),
                            "a service captures one table: run one service for each")
                    .toException();
        }
        return found.stream()
                .findFirst()
                .orElseThrow(() -> new Problem(
                                ErrorCode.TABLE_NOT_FOUND,
                                "MySQL has no table %s that this user may see".formatted(this),
                                Suggestions.nearMiss(
                                                toString(),
                                                all.stream()
                                                        .map(TableName::toString)
                                                        .toList())
                                        .map(near -> "did you mean %s?".formatted(near))
                                        .orElse("correct the name, or run GRANT SELECT ON %s TO the user"
                                                .formatted(quoted())))
                        .toException());
    }

    private static boolean matches(String pattern, String name) {
        try {
            return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
                    .matcher(name)
                    .matches();
        } catch (PatternSyntaxException notAPattern) {
            return pattern.equalsIgnoreCase(name);
        }
    }

    private static List<TableName> names(List<List<String>> rows) {
        return rows.stream().map(row -> new TableName(row.get(0), row.get(1))).toList();
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
