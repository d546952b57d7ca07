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
    private static final int LARGE_BYTES = 8 << 20;
    private static final long LONGEST_QUIET_NANOS = Duration.ofMillis(200).toNanos();
    private static final int HEARTBEATS_PER_RESET_CHECK = 10;
    private static final long BETWEEN_RETENTION_CHECKS_NANOS =
            Duration.ofSeconds(10).toNanos();

    /** What the log holds next. */
    public sealed interface Step {}

    public record Rows(LoggedRows rows) implements Step {}

    /**
     * The end of a transaction.
     *
     * @param localMillis when it was logged, by this machine's clock; zero if that is not known
     * @param delayMillis how far the server was behind its own source then
     * @param retentionSeconds how long the server keeps its log; zero for ever, and negative until it has been asked
     */
    public record Reached(Bookmark bookmark, long localMillis, long delayMillis, long retentionSeconds)
            implements Step {}

    public record Ended() implements Step {}

    public record Broke(RuntimeException failure) implements Step {}

    private final Binlog binlog;
    private final Continuity continuity;
    private final BinlogConnection connection;
    private final SwitchOverWatch switchOver;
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
        this.switchOver =
                new SwitchOverWatch(binlog.server(), start, () -> offer(new Broke(BinlogConnection.switchedOver()), 0));
        this.thread = new Thread(() -> follow(start, from.table(), until), "binlog");
        thread.setDaemon(true);
        thread.start();
        switchOver.start();
    }

    public @Nullable Step poll() {
        if (taken.isEmpty()) {
            synchronized (this) {
                Deque<Step> empty = taken;
                taken = offered;
                offered = empty;
                // Behind large events nothing is read until they have been used.
                offeredBytes = offeredBytes > LARGE_BYTES && !taken.isEmpty() ? offeredBytes : 0;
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
        switchOver.close();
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
        try (TableChanges changes = new Offering(start, state, until);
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

    /** Returns whether as much is ahead as may be. */
    private boolean offer(Step step, int bytes) {
        CompletableFuture<Void> waiting;
        boolean full;
        synchronized (this) {
            // Other tables' transactions only move the position. They need not wake the reader one by one.
            boolean quiet = step instanceof Reached && !(offered.peekLast() instanceof Rows);
            if (step instanceof Reached && offered.peekLast() instanceof Reached) {
                offered.removeLast();
            }
            offered.add(step);
            offeredBytes += bytes;
            long now = System.nanoTime();
            if (quiet && now - lastWake < LONGEST_QUIET_NANOS) {
                return false;
            }
            full = offeredBytes > MOST_BYTES_AHEAD;
            lastWake = now;
            waiting = available;
        }
        waiting.complete(null);
        return full;
    }

    /** Before the next event is read, which may be large. */
    private synchronized void awaitRoom() {
        while (offeredBytes > MOST_BYTES_AHEAD && !closed) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new CancellationException();
            }
        }
    }

    private final class Offering extends TableChanges {
        private final @Nullable Position until;
        private @Nullable Position last;
        private final ReplicaDelay delay;
        private final Retention retention = new Retention(binlog);
        private long retentionSeconds = -1;
        private long retentionAsked = System.nanoTime();
        private boolean hasRows;
        private int heartbeats;

        Offering(Position start, TableState state, @Nullable Position until) {
            super(binlog, state);
            this.delay = new ReplicaDelay(binlog.files(), start.millis());
            this.until = until;
        }

        @Override
        public void accept(Transaction group) {
            delay.passed(group);
            super.accept(group);
        }

        @Override
        void take(LoggedRows rows) {
            hasRows = true;
            if (offer(new Rows(rows), rows.bytes() + BYTES_AROUND_A_STEP)) {
                awaitRoom();
            }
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
            switchOver.reached(position, hasRows);
            hasRows = false;
            if (System.nanoTime() - retentionAsked > BETWEEN_RETENTION_CHECKS_NANOS) {
                retentionSeconds = retention.seconds();
                retentionAsked = System.nanoTime();
            }
            offer(
                    new Reached(
                            new Bookmark(now, state()),
                            now.millis() == 0 ? 0 : now.millis() - clockAhead,
                            delay.millisAt(now.millis(), idle),
                            retentionSeconds),
                    0);
            return !closed && (until == null || position.isBefore(until));
        }
    }
}
