package dev.tailrace.descriptor.jdbc;

import dev.tailrace.connector.jdbc.TableRegister;
import dev.tailrace.connector.lookup.LookupColumns;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.descriptor.PlannedTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/** A connection to the database that a {@code jdbc} table is in. */
final class TargetDatabase implements AutoCloseable {
    private final Connection connection;

    TargetDatabase(PlannedTable table) throws SQLException {
        connection = DriverManager.getConnection(
                table.option("url"),
                table.options().get("username"),
                table.options().get("password"));
    }

    /** Empty if there is no such table. */
    Optional<String> engine(String table) throws SQLException {
        return Queries.rows(
                        connection,
                        "SELECT ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?",
                        table)
                .stream()
                .findFirst()
                .map(row -> row.get(0));
    }

    boolean has(String table) throws SQLException {
        return engine(table).isPresent();
    }

    boolean allowsRegister() throws SQLException {
        return TableRegister.isAllowed(connection);
    }

    /** The statements that would let this account keep the register. */
    String registerSetUp() throws SQLException {
        List<String> session = Queries.rows(
                        connection,
                        "SELECT DATABASE(), REGEXP_REPLACE(CURRENT_USER(), '@[^@]*$', ''), SUBSTRING_INDEX(CURRENT_USER(), '@', -1)")
                .get(0);
        return "USE %s; %s; GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s@%s"
                .formatted(
                        Queries.quote(session.get(0)),
                        TableRegister.CREATE,
                        TableRegister.TABLE,
                        Queries.quote(session.get(1)),
                        Queries.quote(session.get(2)));
    }

    boolean hasRowsIn(String table) throws SQLException {
        return !Queries.rows(connection, "SELECT 1 FROM " + Queries.quote(table) + " LIMIT 1")
                .isEmpty();
    }

    TableDefinition definition(String table) throws SQLException {
        return TableDefinition.read(connection, Queries.quote(table));
    }

    /** Throws unless a lookup could. */
    void readColumns(String table, RowType type) throws SQLException {
        LookupColumns unused = new LookupColumns(connection, table, type, ZoneOffset.UTC);
    }

    void execute(String statement) throws SQLException {
        Queries.execute(connection, statement);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
