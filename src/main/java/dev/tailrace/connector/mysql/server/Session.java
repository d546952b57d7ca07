package dev.tailrace.connector.mysql.server;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection that opens when it is first needed, and behaves the same whatever the server's defaults are. */
public final class Session implements AutoCloseable {
    private static final String SETTINGS = """
            SET SESSION time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES',
                transaction_isolation = 'REPEATABLE-READ', autocommit = 1, max_execution_time = 0,
                sql_select_limit = 18446744073709551615, wait_timeout = 2147483, net_write_timeout = 3600,
                information_schema_stats_expiry = 0
                /*!80030 , show_gipk_in_create_table_and_information_schema = ON */""";

    /** Work on the connection. */
    public interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final MySqlServer server;
    private volatile @Nullable Connection connection;

    public Session(MySqlServer server) {
        this.server = server;
    }

    public synchronized <T> T call(Work<T> work) {
        try {
            Connection open = connection;
            if (open == null) {
                open = server.connect();
                connection = open;
                RowLimit.putOn(open);
                Queries.execute(open, SETTINGS);
            }
            return work.on(open);
        } catch (SQLException e) {
            throw MySqlErrors.explain(e).toException();
        }
    }

    /**
     * For work that may read a whole table. Its timeout would otherwise look like a fault of the network.
     *
     * @param purpose goes on from "MySQL took too long to"
     */
    public <T> T search(String purpose, Work<T> work) {
        return call(open -> {
            int timeoutMillis = open.getNetworkTimeout();
            try {
                return work.on(open);
            } catch (SQLException e) {
                if (Causes.find(e, SocketTimeoutException.class).isEmpty()) {
                    throw e;
                }
                throw ErrorCode.MYSQL_UNREACHABLE.failure(
                        "MySQL took more than %d ms to %s".formatted(timeoutMillis, purpose),
                        "if the server and the network are well, raise 'jdbc.properties.socketTimeout'");
            }
        });
    }

    public List<List<String>> rows(String sql, String... parameters) {
        return call(open -> Queries.rows(open, sql, parameters));
    }

    public String value(String sql, String... parameters) {
        return rows(sql, parameters).get(0).get(0);
    }

    public void execute(String sql) {
        call(open -> Queries.execute(open, sql));
    }

    /** Any thread may call this, also during a call. MySQL ends the transaction, and calls fail until {@link #close}. */
    public void abort() {
        Connection open = connection;
        try {
            if (open != null) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            throw MySqlErrors.explain(e).toException();
        }
    }

    /** The next call connects again. */
    @Override
    public synchronized void close() {
        Connection open = connection;
        connection = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException alreadyBroken) {
            // The driver has let go of the socket all the same.
        }
    }
}
