package dev.tailrace.connector.mysql.server;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Suggestions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds a table on the server by its name, or by a pattern for it. */
final class TableSearch {
    private static final String TABLES =
            "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE'";

    private TableSearch() {}

    static TableName find(Session session, TableName wanted) {
        List<TableName> named = names(
                session.rows(TABLES + " AND TABLE_SCHEMA = ? AND TABLE_NAME = ?", wanted.database(), wanted.table()));
        if (named.size() == 1) {
            return named.get(0);
        }
        List<TableName> all = names(session.rows(TABLES));
        List<TableName> found = all.stream()
                .filter(name -> matches(wanted.database(), name.database()) && matches(wanted.table(), name.table()))
                .toList();
        if (found.isEmpty()) {
            throw ErrorCode.TABLE_NOT_FOUND.failure(
                    "MySQL has no table %s that this user may see".formatted(wanted),
                    Suggestions.nearMiss(
                                    wanted.toString(),
                                    all.stream().map(TableName::toString).toList())
                            .map("did you mean %s?"::formatted)
                            .orElse("correct the name, or run GRANT SELECT ON %s TO the user"
                                    .formatted(wanted.quoted())));
        }
        if (found.size() > 1) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s matches %d tables, among them %s and %s"
                            .formatted(wanted, found.size(), found.get(0), found.get(1)),
                    "a service captures one table: run one service for each");
        }
        return found.get(0);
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
}
