package dev.tailrace.connector.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Says, inside the transaction that writes a target, whose the table is and which batch it had last. */
interface Ledger extends AutoCloseable {
    /** Comes first on every connection. */
    default void connected(Connection connection) throws SQLException {}

    /** Comes first in a run's first transaction. */
    default void resume(Connection connection) throws SQLException {}

    /**
     * Stops unless the table is this sink's, and is where the state left it. Returns the checkpoint of its last batch.
     *
     * @param locks whether both must stay so until the transaction ends
     */
    long check(Connection connection, boolean locks) throws SQLException;

    void note(Connection connection, long checkpointId) throws SQLException;

    /** Whether other pipelines write the table too. */
    default boolean isShared(Connection connection) throws SQLException {
        return false;
    }

    /** The name of the sink's entry in the register, if it has one. */
    default Optional<String> entry() {
        return Optional.empty();
    }

    /** Comes last in a batch job. */
    default void forget(Connection connection) throws SQLException {}

    @Override
    default void close() {}
}
