package dev.tailrace.connector.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;

/**
 * A little of what a target held after a sink's last commit. A ledger does not notice when that one table is emptied
 * or put back from a dump, and this does.
 *
 * @param filled whether it had any row
 * @param layout what the digests depend on: the declared columns' types, or with no key the time of the table's creation
 */
record Sample(boolean filled, List<String> layout, List<Row> rows) {
    static final Sample NONE = new Sample(false, List.of(), List.of());

    /**
     * @param key as {@link Parameters#encode} gives it
     * @param changed when a commit last changed it, in milliseconds; zero if none is known to have
     * @param digests one for each declared column; none if the row is deleted
     */
    record Row(String key, long changed, List<String> digests) {}

    /** Follows one transaction. */
    interface Check {
        default void beforeGroup(List<RowData> group) throws SQLException {}

        default void afterBatch() throws SQLException {}

        /** Stops unless the table was as the sample says. Returns the sample for after the commit. */
        Sample verdict(Optional<RowData> lastPut) throws SQLException;
    }
}
