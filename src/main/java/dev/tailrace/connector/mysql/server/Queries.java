package dev.tailrace.connector.mysql.server;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.jdbc.JdbcOptions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Small queries, read whole. */
public final class Queries {
    private Queries() {}

    /** Every row as text. SQL NULL is the empty string. */
    public static List<List<String>> rows(Connection connection, String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setString(index + 1, parameters[index]);
            }
            try (ResultSet result = statement.executeQuery()) {
                List<List<String>> rows = new ArrayList<>();
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(requireNonNullElse(result.getString(column), ""));
                    }
                    rows.add(row);
                }
                return rows;
            }
        }
    }

    public static boolean execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql);
        }
    }

    public static String quote(String name) {
        return JdbcOptions.quote(name);
    }
}
