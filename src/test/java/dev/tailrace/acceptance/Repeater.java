package dev.tailrace.acceptance;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a statement again and again on a thread of its own. */
final class Repeater implements AutoCloseable {
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger runs = new AtomicInteger();
    private final Connection connection;
    private final Future<?> repeating;

    Repeater(RealServers servers, String sql) throws SQLException {
        this(servers, connection -> Queries.execute(connection, sql));
    }

    Repeater(RealServers servers, Session.Work<?> work) throws SQLException {
        connection = servers.mysql.connect();
        connection.setCatalog(servers.database);
        repeating = thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.on(connection);
                        runs.incrementAndGet();
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                },
                0,
                5,
                TimeUnit.MILLISECONDS);
    }

    int runs() {
        return runs.get();
    }

    /** Throws if a run failed. */
    @Override
    public void close() throws SQLException {
        if (repeating.isDone()) {
            Futures.getUnchecked(repeating);
        }
        MoreExecutors.shutdownAndAwaitTermination(thread, RealServers.PATIENCE);
        connection.close();
    }
}
