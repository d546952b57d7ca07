package dev.tailrace.connector.jdbc;

import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.owner.Claim;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.owner.Register;
import dev.tailrace.problem.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.util.function.FunctionWithException;

/** A MySQL table's rows in {@value #TABLE}, which lies in the same database so that one transaction can hold both. */
public final class TableRegister implements Register {
    public static final String TABLE = "tailrace_outputs";
    public static final String CREATE = "CREATE TABLE IF NOT EXISTS " + TABLE
            + " (output VARCHAR(64), entry VARCHAR(64), content MEDIUMTEXT NOT NULL, PRIMARY KEY (output, entry))"
            + " ENGINE = InnoDB COLLATE = utf8mb4_bin";

    /** Two spellings are one table where the server says so. */
    private static final String OUTPUT = "IF(@@lower_case_table_names, LOWER(?), ?)";

    private static final String ENTRIES = "SELECT entry, content FROM " + TABLE + " WHERE output = " + OUTPUT;
    private static final String PUT = "REPLACE INTO " + TABLE + " VALUES (" + OUTPUT + ", ?, ?)";

    private final SimpleJdbcConnectionProvider connections;
    private final String table;

    private TableRegister(JdbcConnectionOptions connection, String table) {
        this.connections = new SimpleJdbcConnectionProvider(connection);
        this.table = table;
    }

    public static Output outputOf(JdbcConnectionOptions connection, String table, boolean keyed) {
        return new Output("MySQL table", table, !keyed, () -> new TableRegister(connection, table));
    }

    /** Whether this account may keep the register, and create it if need be. MySQL checks rights when it prepares. */
    public static boolean isAllowed(Connection connection) throws SQLException {
        List<String> needed = new ArrayList<>(List.of(PUT, ENTRIES));
        for (int index = 0; index < needed.size(); index++) {
            try {
                JdbcCalls.execute(connection, "PREPARE tailrace_rights FROM ?", needed.get(index));
            } catch (SQLException e) {
                if (MySqlErrors.isDenied(e)) {
                    return false;
                }
                if (!MySqlErrors.isMissing(e)) {
                    throw e;
                }
                if (!needed.contains(CREATE)) {
                    needed.add(CREATE);
                }
            }
        }
        return true;
    }

    static Map<String, String> read(Connection connection, String table) throws SQLException {
        return entries(connection, ENTRIES, table, table);
    }

    /** Locks just these, each found by its whole key, so that a second instance can still ask and be answered. */
    static Map<String, String> lock(Connection connection, String table, List<String> names) throws SQLException {
        return entries(
                connection,
                String.join(
                        " UNION ALL ", Collections.nCopies(names.size(), "(" + ENTRIES + " AND entry = ? FOR UPDATE)")),
                names.stream().flatMap(name -> Stream.of(table, table, name)).toArray(String[]::new));
    }

    static void put(Connection connection, String table, String name, String text) throws SQLException {
        JdbcCalls.execute(connection, PUT, table, table, name, text);
    }

    static void remove(Connection connection, String table, String name) throws SQLException {
        JdbcCalls.execute(
                connection,
                "DELETE FROM " + TABLE + " WHERE output = " + OUTPUT + " AND entry = ?",
                table,
                table,
                name);
    }

    /** How to make the table forget what a pipeline wrote. */
    static String startOver(String table) {
        return "run TRUNCATE " + JdbcOptions.quote(table);
    }

    @Override
    public Map<String, String> read() {
        return call(connection -> read(connection, table));
    }

    @Override
    public void put(String name, String text) {
        call(connection -> {
            put(connection, table, name, text);
            return name;
        });
    }

    @Override
    public void remove(String name) {
        call(connection -> {
            remove(connection, table, name);
            return name;
        });
    }

    @Override
    public boolean isVacated() {
        return call(connection -> {
            try {
                return !JdbcCalls.hasRows(connection, table);
            } catch (SQLException e) {
                if (MySqlErrors.isMissing(e)) {
                    return true;
                }
                throw e;
            }
        });
    }

    @Override
    public Optional<Problem> refusalWithoutState(Claim earlier) {
        List<String> written = RegisterLedger.writtenBy(earlier, read());
        if (written.isEmpty() || isVacated()) {
            return Optional.empty();
        }
        return Optional.of(SinkProgress.stateLost(
                "the MySQL table " + table,
                "%s to compute it anew. Where others write it too, delete this pipeline's rows from it, and the entries %s from %s"
                        .formatted(startOver(table), String.join(", ", written), TABLE)));
    }

    @Override
    public void close() {
        connections.closeConnection();
    }

    private static Map<String, String> entries(Connection connection, String query, String... parameters)
            throws SQLException {
        try {
            return JdbcCalls.rows(connection, query, parameters).stream()
                    .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
        } catch (SQLException e) {
            if (MySqlErrors.isMissing(e)) {
                return Map.of();
            }
            throw e;
        }
    }

    /** MySQL may have closed the connection, or have become read-only, so a second one is tried. */
    private <T> T call(FunctionWithException<Connection, T, SQLException> step) {
        for (int attempt = 1; ; attempt++) {
            try {
                Connection open = connections.getConnection();
                return step.apply(open == null ? connections.getOrEstablishConnection() : open);
            } catch (SQLException e) {
                connections.closeConnection();
                if (attempt == 2) {
                    throw MySqlErrors.explain(e).toException();
                }
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
