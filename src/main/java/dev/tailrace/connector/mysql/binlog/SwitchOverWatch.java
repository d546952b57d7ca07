package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.Optional;

/**
 * Notices that the host name has come to lead to another server. An old source that stays up keeps its connections, and
 * to them it looks like a quiet one.
 */
final class SwitchOverWatch implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    private final MySqlServer address;
    private final Runnable moved;
    private final Thread thread = new Thread(this::watch, "switch-over");
    private volatile Position read;
    private volatile boolean rowsCame;
    private volatile boolean closed;

    SwitchOverWatch(MySqlServer address, Position start, Runnable moved) {
        this.address = address;
        this.read = start;
        this.moved = moved;
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    void reached(Position position, boolean withRows) {
        read = position;
        if (withRows) {
            rowsCame = true;
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }

    /**
     * A name may also lead to several replicas in turn. So the other server counts only for transactions that this one
     * has still not brought a look later.
     */
    private void watch() {
        Optional<Position> elsewhere = Optional.empty();
        while (!closed) {
            rowsCame = false;
            try {
                Thread.sleep(BETWEEN_LOOKS.toMillis());
            } catch (InterruptedException e) {
                return;
            }
            if (elsewhere.filter(end -> !end.isReachedAt(read)).isPresent()) {
                moved.run();
                return;
            }
            elsewhere = rowsCame ? Optional.empty() : endOfAnotherServer();
        }
    }

    private Optional<Position> endOfAnotherServer() {
        try (Session fresh = new Session(address)) {
            BinlogFiles files = new BinlogFiles(fresh);
            String server = files.serverUuid();
            return server.equals(read.server())
                    ? Optional.empty()
                    : Optional.of(Position.startOf(server, "")
                            .knowing(files.executed().orElse(null)));
        } catch (ProblemException unreachable) {
            // The connection that there is may well outlast that.
            return Optional.empty();
        }
    }
}
