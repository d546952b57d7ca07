package dev.tailrace.connector.mysql.binlog;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.mysql.server.TableName;
import java.time.Duration;

/** Reads a stretch of the log on the caller's thread. */
final class Scan implements Transaction.Listener {
    private static final int MOST_TRIES = 200;

    private final Transaction.Listener listener;
    private final Position to;
    private Position reached;

    private Scan(Position from, Position to, Transaction.Listener listener) {
        this.listener = listener;
        this.to = to;
        this.reached = from;
    }

    /** Returns where it ended: at {@code to}, unless the listener gave up. */
    static Position read(Binlog binlog, Position from, Position to, Transaction.Listener listener) {
        Scan scan = new Scan(from, to, listener);
        // The server sends a transaction only once it is on disk, which is a little after it reports its position.
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            try (Transactions transactions = new Transactions(scan.reached, scan, binlog.spoolDirectory())) {
                if (new BinlogConnection(binlog, 0).read(scan.reached, transactions)) {
                    return scan.reached;
                }
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(tries));
        }
        throw BinlogConnection.lost("the log ends before " + to);
    }

    /** The place behind a file's description, which says when the file was made. */
    static Position head(Binlog binlog, String file) {
        Position start = Position.startOf(binlog.files().serverUuid(), file);
        Position head = read(binlog, start, start.at(Position.FIRST_EVENT + 1), transaction -> {});
        return head.asOf(head.fileCreated());
    }

    @Override
    public void accept(Transaction transaction) {
        listener.accept(transaction);
    }

    @Override
    public boolean reached(Position position, boolean idle) {
        boolean inNextFile = !position.file().equals(to.file()) && to.isBefore(position);
        reached = inNextFile ? to : position;
        return !inNextFile && listener.reached(position, idle) && position.isBefore(to);
    }

    @Override
    public boolean watches(TableName table) {
        return listener.watches(table);
    }
}
