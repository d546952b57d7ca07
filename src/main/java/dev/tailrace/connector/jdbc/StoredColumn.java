package dev.tailrace.connector.jdbc;

import com.google.common.base.Strings;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * A target's column, as MySQL has it now.
 *
 * @param type such as {@code decimal(9,2)}
 * @param collation empty for what is not text
 * @param counts whether it is an AUTO_INCREMENT column
 */
record StoredColumn(String name, String type, String collation, boolean nullable, boolean generated, boolean counts) {
    static List<StoredColumn> of(Target target, Connection connection) throws SQLException {
        List<StoredColumn> columns = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("SHOW FULL COLUMNS FROM " + target.quoted())) {
            while (found.next()) {
                columns.add(new StoredColumn(
                        found.getString("Field"),
                        found.getString("Type"),
                        Strings.nullToEmpty(found.getString("Collation")),
                        found.getString("Null").equals("YES"),
                        found.getString("Extra").contains(" GENERATED"),
                        found.getString("Extra").contains("auto_increment")));
            }
        }
        return columns;
    }

    String quoted() {
        return JdbcOptions.quote(name);
    }

    boolean isText() {
        return !collation.isEmpty();
    }

    /** Takes a pattern for the type's name, which has no length and no attributes. */
    boolean isA(String names) {
        return type.matches("(?s)(" + names + ")\\b.*");
    }

    /** The index finds a text by its collation. Only the very same text is this key's row. */
    String condition(String parameter) {
        return isText()
                ? "%1$s = :%2$s AND CONVERT(%1$s USING utf8mb4) COLLATE utf8mb4_0900_bin = CONVERT(:%2$s USING utf8mb4)"
                        .formatted(quoted(), parameter)
                : (isA("float") ? "%s = CAST(:%s AS FLOAT)" : "%s = :%s").formatted(quoted(), parameter);
    }
}
