package dev.tailrace.connector.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import dev.tailrace.connector.mysql.server.TableName;
import org.jspecify.annotations.Nullable;

/**
 * One group of events, from a GTID to its end.
 *
 * @param originalMillis when it committed on the server that it began on, which for a replica's is another
 * @param xid names an XA transaction, which is logged as two groups; else empty
 * @param events the statements, and the rows of the watched tables
 */
record Transaction(
        Position start,
        Position end,
        long originalMillis,
        @Nullable MySqlGtid gtid,
        Outcome outcome,
        String xid,
        Spool events) {
    enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        XA_PREPARED,
        XA_COMMITTED
    }

    /** Takes what a stretch of the binlog holds. */
    interface Listener {
        /** The transaction's events are closed afterwards, unless it is a prepared one. */
        void accept(Transaction transaction);

        /**
         * Everything before the position has been handed over.
         *
         * @param idle whether the server has nothing more
         * @return whether to read on
         */
        default boolean reached(Position position, boolean idle) {
            return true;
        }

        default boolean watches(TableName table) {
            return false;
        }
    }

    Transaction withEvents(Spool prepared) {
        return new Transaction(start, end, originalMillis, gtid, outcome, xid, prepared);
    }
}
