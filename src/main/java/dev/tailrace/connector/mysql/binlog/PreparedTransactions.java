package dev.tailrace.connector.mysql.binlog;

import com.google.common.collect.Lists;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;

/** XA transactions, whose rows are logged when they are prepared and count only if a later group commits them. */
final class PreparedTransactions implements AutoCloseable {
    private final Binlog binlog;
    private final Predicate<TableName> watched;
    private final Map<String, Spool> waiting = new HashMap<>();

    PreparedTransactions(Binlog binlog, Predicate<TableName> watched) {
        this.binlog = binlog;
        this.watched = watched;
    }

    /** Passes on what this group commits, if anything. */
    void resolve(Transaction group, Consumer<Transaction> committed) {
        switch (group.outcome()) {
            case COMMITTED -> committed.accept(group);
            case XA_PREPARED -> IOUtils.closeQuietly(waiting.put(group.xid(), group.events()));
            case ROLLED_BACK -> IOUtils.closeQuietly(waiting.remove(group.xid()));
            case XA_COMMITTED -> {
                try (Spool rows = waiting.containsKey(group.xid()) ? waiting.remove(group.xid()) : search(group)) {
                    committed.accept(group.withEvents(rows));
                }
            }
        }
    }

    /** It was prepared before this reader started, so the files are read again, the newest first. */
    private Spool search(Transaction commit) {
        Position until = commit.start();
        for (BinlogFiles.File file : Lists.reverse(binlog.files().list())) {
            if (Position.number(file.name()) <= Position.number(until.file())) {
                Position start = Position.startOf(until.server(), file.name());
                Position end = start.at(file.name().equals(until.file()) ? until.offset() : file.size());
                Scan.read(binlog, start, end, keeping(commit.xid()));
                Spool found = waiting.remove(commit.xid());
                if (found != null) {
                    return found;
                }
            }
        }
        throw ErrorCode.BINLOG_GONE.needingRepair(
                "the XA transaction that commits at %s was prepared in a binlog file that MySQL has purged"
                        .formatted(until));
    }

    private Transaction.Listener keeping(String xid) {
        return new Transaction.Listener() {
            @Override
            public void accept(Transaction group) {
                if (group.outcome() == Transaction.Outcome.XA_PREPARED) {
                    IOUtils.closeQuietly(group.xid().equals(xid) ? waiting.put(xid, group.events()) : group.events());
                }
            }

            @Override
            public boolean watches(TableName table) {
                return watched.test(table);
            }
        };
    }

    @Override
    public void close() {
        waiting.values().forEach(Spool::close);
    }
}
