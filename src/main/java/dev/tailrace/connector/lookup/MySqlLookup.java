package dev.tailrace.connector.lookup;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.jdbc.WallClockConverter;
import dev.tailrace.connector.mysql.server.Queries;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Asks MySQL for the rows of one key. Keys are compared as MySQL compares them. */
public final class MySqlLookup extends LookupFunction {
    private static final long serialVersionUID = 1L;

    /** An ALTER may change how a column's text is to be read. */
    private static final Duration BETWEEN_READS_OF_THE_COLUMNS = Duration.ofSeconds(1);

    private record Prepared(LookupColumns columns, FieldNamedPreparedStatement select, Stopwatch age) {}

    private final SimpleJdbcConnectionProvider connections;
    private final String table;
    private final RowType type;
    private final List<Integer> key;
    private final ZoneId zone;
    private final JdbcDialectConverter keyConverter;
    private transient @Nullable Prepared prepared;

    MySqlLookup(JdbcConnectionOptions connection, String table, RowType type, List<Integer> key, ZoneId zone) {
        this.connections = new SimpleJdbcConnectionProvider(connection);
        this.table = table;
        this.type = type;
        this.key = key;
        this.zone = zone;
        this.keyConverter = new WallClockConverter(
                (RowType) Projection.of(Ints.toArray(key)).project(type));
    }

    @Override
    public Collection<RowData> lookup(RowData values) throws IOException {
        try {
            try {
                return select(values);
            } catch (SQLRecoverableException closedWhileIdle) {
                close();
                return select(values);
            }
        } catch (SQLException e) {
            throw MySqlErrors.explain(e).toException();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void close() {
        prepared = null;
        connections.closeConnection();
    }

    private List<RowData> select(RowData values) throws SQLException, ClassNotFoundException {
        Prepared now = prepared();
        keyConverter.toExternal(now.columns().inSessionZone(key, values), now.select());
        List<RowData> rows = new ArrayList<>(1);
        try (ResultSet found = now.select().executeQuery()) {
            while (found.next()) {
                rows.add(now.columns().read(found));
            }
        }
        return rows;
    }

    private Prepared prepared() throws SQLException, ClassNotFoundException {
        if (prepared != null && prepared.age().elapsed().compareTo(BETWEEN_READS_OF_THE_COLUMNS) < 0) {
            return prepared;
        }
        Connection connection = connections.getOrEstablishConnection();
        if (prepared == null) {
            Queries.execute(connection, "SET time_zone = '+00:00', sql_select_limit = 18446744073709551615");
        } else {
            prepared.select().close();
        }
        LookupColumns columns = new LookupColumns(connection, table, type, zone);
        String sql = key.stream()
                .map(column ->
                        "%s = :p%d".formatted(Queries.quote(type.getFieldNames().get(column)), column))
                .collect(joining(
                        " AND ", "SELECT %s FROM %s WHERE ".formatted(columns.selectList(), Queries.quote(table)), ""));
        String[] names = key.stream().map(column -> "p" + column).toArray(String[]::new);
        prepared = new Prepared(
                columns,
                FieldNamedPreparedStatement.prepareStatement(connection, sql, names),
                Stopwatch.createStarted());
        return prepared;
    }
}
