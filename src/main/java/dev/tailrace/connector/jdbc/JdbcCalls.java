package dev.tailrace.connector.jdbc;

import com.google.common.base.Strings;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Small statements, with their answers as text. SQL NULL is the empty string. */
final class JdbcCalls {
    private JdbcCalls() {}

    static List<List<String>> rows(Connection connection, String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setString(index + 1, parameters[index]);
            }
            return statement.execute() ? rowsOf(statement.getResultSet()) : List.of();
        }
    }

    static void execute(Connection connection, String sql, String... parameters) throws SQLException {
        rows(connection, sql, parameters);
    }

    static String value(Connection connection, String sql, String... parameters) throws SQLException {
        return rows(connection, sql, parameters).stream()
                .findFirst()
                .map(row -> row.get(0))
                .orElse("");
    }

    static boolean hasRows(Connection connection, String table) throws SQLException {
        return !rows(connection, "SELECT 1 FROM " + JdbcOptions.quote(table) + " LIMIT 1")
                .isEmpty();
    }

    static List<List<String>> rowsOf(ResultSet result) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(Strings.nullToEmpty(result.getString(column)));
            }
            rows.add(row);
        }
        return rows;
    }
}
