package dev.tailrace.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.owner.Holder;
import dev.tailrace.problem.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * For an account that may not keep a {@link TableRegister}. A named lock keeps a second instance out while the first is
 * connected, and the {@link Sample} stands in for the progress of a keyed table.
 */
final class LockLedger implements Ledger {
    private static final int SECONDS_TO_WAIT = 5;

    private final Target target;
    private final BatchTarget.Sink sink;

    LockLedger(Target target, BatchTarget.Sink sink) {
        this.target = target;
        this.sink = sink;
    }

    @Override
    public void connected(Connection connection) throws SQLException {
        Holder holder = sink.run().holder();
        if (holder == null) {
            return;
        }
        String name = Hashing.sha256()
                .hashString(
                        List.of(connection.getCatalog(), target.table(), holder.owner(), sink.ordinal())
                                .toString(),
                        UTF_8)
                .toString();
        if (!JdbcCalls.value(connection, "SELECT GET_LOCK(?, " + SECONDS_TO_WAIT + ")", name)
                .equals("1")) {
            // The lock may also be this instance's own, on a connection that MySQL has yet to give up.
            throw (sink.state().progress().sealed() > 0 ? ErrorCode.JOB_FAILED : ErrorCode.OUTPUT_OWNED)
                    .failure(
                            "%s is written by another instance of %s".formatted(target, holder.owner()),
                            "run one instance only");
        }
    }

    @Override
    public long check(Connection connection, boolean locks) throws SQLException {
        if (!target.key().isEmpty()) {
            return 0;
        }
        String id = sink.state().id();
        long last = AppendLog.last(connection, id);
        sink.state()
                .progress()
                .check(
                        last,
                        target.toString(),
                        "%s; DELETE FROM %s WHERE writer = '%s'"
                                .formatted(TableRegister.startOver(target.table()), AppendLog.TABLE, id));
        return last;
    }

    @Override
    public void note(Connection connection, long checkpointId) throws SQLException {
        if (target.key().isEmpty()) {
            AppendLog.note(connection, sink.state().id(), checkpointId);
        }
    }
}
