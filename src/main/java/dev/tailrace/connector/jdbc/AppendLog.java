package dev.tailrace.connector.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Rows with no key cannot be written twice without harm, so each transaction also notes which batch it holds. */
public final class AppendLog {
    public static final String TABLE = "tailrace_appends";
    public static final String CREATE = "CREATE TABLE IF NOT EXISTS " + TABLE
            + " (sink VARCHAR(64) PRIMARY KEY, writer CHAR(36) NOT NULL, checkpoint BIGINT NOT NULL)";

    private AppendLog() {}

    /** False if the batch is already in the table. */
    static boolean claim(Connection connection, String sink, Batch batch) throws SQLException {
        try (PreparedStatement written = connection.prepareStatement(
                        "SELECT 1 FROM " + TABLE + " WHERE sink = ? AND writer = ? AND checkpoint >= ? FOR UPDATE");
                PreparedStatement note = connection.prepareStatement("REPLACE INTO " + TABLE + " VALUES (?, ?, ?)")) {
            for (PreparedStatement statement : List.of(written, note)) {
                statement.setString(1, sink);
                statement.setString(2, batch.writer());
                statement.setLong(3, batch.checkpointId());
            }
            return !written.executeQuery().next() && note.executeUpdate() > 0;
        }
    }
}
