package dev.tailrace.connector.mysql.server;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Suggestions;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A MySQL table's name. */
public record TableName(String database, String table) implements Serializable {
    public String quoted() {
        return Queries.quote(database) + "." + Queries.quote(table);
    }

    public TableName inLowerCase() {
        return new TableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
    }

    /** The one table that {@code database-name} and {@code table-name} mean. Each is a name, or else a pattern. */
    public TableName resolve(Session session) {
        String list = "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE'";
        List<TableName> found = names(session.rows(list + " AND TABLE_SCHEMA = ? AND TABLE_NAME = ?", database, table));
        if (found.size() == 1) {
            return found.get(0);
        }
        List<TableName> all = names(session.rows(list));
        found = all.stream()
                .filter(name -> matches(database, name.database) && matches(table, name.table))
                .toList();
        if (found.size() > 1) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s matches %d tables, among them %s and %s"
                            .formatted(this, found.size(), found.get(0), found.get(1)),
                    "a service captures one table: run one service for each");
        }
        return found.stream()
                .findFirst()
                .orElseThrow(() -> ErrorCode.TABLE_NOT_FOUND.failure(
                        "MySQL has no table %s that this user may see".formatted(this),
                        Suggestions.nearMiss(
                                        toString(),
                                        all.stream().map(TableName::toString).toList())
                                .map(near -> "did you mean %s?".formatted(near))
                                .orElse("correct the name, or run GRANT SELECT ON %s TO the user"
                                        .formatted(quoted()))));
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
