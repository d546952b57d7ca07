package dev.tailrace.connector.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Rows with no key cannot be written twice without harm, so each transaction also notes which batch it holds. */
public final class AppendLog {
    public static final String TABLE = "tailrace_appends";
    public static final String CREATE =
            "CREATE TABLE IF NOT EXISTS " + TABLE + " (writer VARCHAR(36) PRIMARY KEY, checkpoint BIGINT NOT NULL)";

    private AppendLog() {}

    /** The checkpoint of the writer's last batch, or zero. */
    static long last(Connection connection, String writer) throws SQLException {
        try (PreparedStatement query =
                connection.prepareStatement("SELECT checkpoint FROM " + TABLE + " WHERE writer = ? FOR UPDATE")) {
            query.setString(1, writer);
            ResultSet found = query.executeQuery();
            return found.next() ? found.getLong(1) : 0;
        }
    }

    /** False if the batch is already in the table. */
    static boolean claim(Connection connection, String writer, long checkpointId) throws SQLException {
        try (PreparedStatement note = connection.prepareStatement("REPLACE INTO " + TABLE + " VALUES (?, ?)")) {
            note.setString(1, writer);
            note.setLong(2, checkpointId);
            return last(connection, writer) < checkpointId && note.executeUpdate() > 0;
        }
    }
}
