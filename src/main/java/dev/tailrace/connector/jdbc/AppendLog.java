package dev.tailrace.connector.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** Where format version 1 noted the last batch of a table with no key. It still serves an account that may not keep a {@link TableRegister}. */
public final class AppendLog {
    public static final String TABLE = "tailrace_appends";

    private AppendLog() {}

    /** The checkpoint of the writer's last batch, or zero. */
    static long last(Connection connection, String writer) throws SQLException {
        try {
            String found = JdbcCalls.value(
                    connection, "SELECT checkpoint FROM " + TABLE + " WHERE writer = ? FOR UPDATE", writer);
            return found.isEmpty() ? 0 : Long.parseLong(found);
        } catch (SQLException e) {
            // MySQL denies a table that an account has no right to, whether it exists or not.
            if (MySqlErrors.isMissing(e) || MySqlErrors.isDenied(e)) {
                return 0;
            }
            throw e;
        }
    }

    static void note(Connection connection, String writer, long checkpointId) throws SQLException {
        JdbcCalls.execute(connection, "REPLACE INTO " + TABLE + " VALUES (?, ?)", writer, String.valueOf(checkpointId));
    }
}
