package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Follows the binlog on a thread of its own, a bounded number of bytes ahead of the one that takes its steps. */
public final class BinlogStream implements AutoCloseable {
    private static final int MOST_BYTES_AHEAD = 2 << 20;
    private static final int BYTES_AROUND_A_STEP = 400;
    private static final long LONGEST_QUIET_NANOS = Duration.ofMillis(200).toNanos();
    private static final int HEARTBEATS_PER_RESET_CHECK = 10;

    /** What the log holds next. */
    public sealed interface Step {}

    public record Rows(LoggedRows rows) implements Step {}

    /** The end of a transaction. Its time is by this machine's clock. */
    public record Reached(Bookmark bookmark, long localMillis) implements Step {}

    public record Ended() implements Step {}

    public record Broke(RuntimeException failure) implements Step {}

    private final Binlog binlog;
    private final Continuity continuity;
    private final BinlogConnection connection;
    private final Thread thread;
    private final String server;
    private final long clockAhead;

    private Deque<Step> taken = new ArrayDeque<>();
    private Deque<Step> offered = new ArrayDeque<>();
    private long offeredBytes;
    private long lastWake;
    private CompletableFuture<Void> available = new CompletableFuture<>();
    private volatile boolean closed;
    private volatile boolean ended;

    /** Reads from the bookmark until the position, or for ever if there is none. */
    public BinlogStream(Binlog binlog, long replicaId, Bookmark from, @Nullable Position until) {
        this.continuity = new Continuity(binlog.session());
        Position start = continuity.locate(from);
        this.binlog = binlog;
        this.server = start.server();
        this.clockAhead = binlog.files().serverMillis() - System.currentTimeMillis();
        this.connection = new BinlogConnection(binlog, replicaId);
        this.thread = new Thread(() -> follow(start, from.table(), until), "binlog");
        thread.setDaemon(true);
        thread.start();
    }

    public @Nullable Step poll() {
        if (taken.isEmpty()) {
            synchronized (this) {
                Deque<Step> empty = taken;
                taken = offered;
                offered = empty;
                offeredBytes = 0;
                available = taken.isEmpty() && available.isDone() ? new CompletableFuture<>() : available;
                notifyAll();
            }
        }
        return taken.poll();
    }

    /** Completes when there is reason to poll again, after a poll that gave nothing. */
    public synchronized CompletableFuture<Void> available() {
        return available;
    }

    @Override
    public void close() {
        closed = true;
        if (!ended) {
            disconnectOnServer();
        }
        connection.close();
        thread.interrupt();
    }

    /** The server would notice a closed socket only at its next heartbeat, and a pause promises that it is gone. */
    private void disconnectOnServer() {
        try {
            if (connection.id() != 0 && binlog.files().serverUuid().equals(server)) {
                binlog.session().execute("KILL " + connection.id());
            }
        } catch (ProblemException unreachable) {
            // Then the closed socket must do.
        }
    }

    private void follow(Position start, TableState state, @Nullable Position until) {
        Step last;
        try (TableChanges changes = new Offering(state, until);
                Transactions transactions = new Transactions(start, changes, binlog.spoolDirectory())) {
            last = connection.read(start, transactions)
                    ? new Ended()
                    : new Broke(BinlogConnection.lost("the server closed it"));
        } catch (RuntimeException e) {
            last = new Broke(e);
        } catch (Error e) {
            last = new Broke(new IllegalStateException(e));
        }
        ended = true;
        offer(last, 0);
    }

    private void offer(Step step, int bytes) {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            while (offeredBytes > MOST_BYTES_AHEAD && !closed && bytes > 0) {
                try {
                    wait();
                } catch (InterruptedException e) {
                    throw new CancellationException();
                }
            }
            // Other tables' transactions only move the position. They need not wake the reader one by one.
            boolean quiet = step instanceof Reached && !(offered.peekLast() instanceof Rows);
            if (step instanceof Reached && offered.peekLast() instanceof Reached) {
                offered.removeLast();
            }
            offered.add(step);
            offeredBytes += bytes;
            long now = System.nanoTime();
            if (quiet && now - lastWake < LONGEST_QUIET_NANOS) {
                return;
            }
            lastWake = now;
            waiting = available;
        }
        waiting.complete(null);
    }

    private final class Offering extends TableChanges {
        private final @Nullable Position until;
        private @Nullable Position last;
        private int heartbeats;

        Offering(TableState state, @Nullable Position until) {
            super(binlog, state);
            this.until = until;
        }

        @Override
        void take(LoggedRows rows) {
            offer(new Rows(rows), rows.bytes() + BYTES_AROUND_A_STEP);
        }

        @Override
        public boolean reached(Position position, boolean idle) {
            if (last != null && !last.file().isEmpty()) {
                if (!last.file().equals(position.file())) {
                    continuity.checkFileLeft(last, binlog);
                } else if (idle && ++heartbeats % HEARTBEATS_PER_RESET_CHECK == 0) {
                    continuity.checkStillReaches(last);
                }
            }
            last = position;
            Position now = idle ? position.asOf(System.currentTimeMillis() + clockAhead) : position;
            offer(new Reached(new Bookmark(now, state()), now.millis() == 0 ? 0 : now.millis() - clockAhead), 0);
            return !closed && (until == null || position.isBefore(until));
        }
    }
}
