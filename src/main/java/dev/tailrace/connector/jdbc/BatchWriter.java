package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.commit.Batch;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.kafka.RejectedRows;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/** Writes batches in one transaction with the checks of owner and progress, and tries again when MySQL gives it up. */
final class BatchWriter implements BatchTarget.Writer {
    private static final int MOST_ATTEMPTS = 5;
    /** With the usual timeout, a transaction whose connection vanished would hold its locks for eight hours. */
    private static final String SESSION =
            "SET SESSION sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES'), wait_timeout = CAST(LEAST(@@wait_timeout, 120) AS UNSIGNED)";

    /** What the state keeps for this writer. The entry is null where there is no register. */
    private record Notes(@Nullable String entry, Sample sample) {}

    private final Target target;
    private final BatchTarget.Sink sink;
    private final SimpleJdbcConnectionProvider connections;
    private final RejectedRows rejected;
    private final int[] filledColumns;
    private Notes notes;
    private boolean resumed;
    private @Nullable Ledger ledger;
    private @Nullable RowStatements statements;

    /** The list says where the target's columns are in the rows of a batch. */
    BatchWriter(Target target, List<Integer> filled, BatchTarget.Sink sink) {
        this.target = target;
        this.sink = sink;
        this.connections = new SimpleJdbcConnectionProvider(target.connection());
        this.rejected = new RejectedRows(target.pipeline(), target.kafka(), target.type(), sink.metrics());
        this.filledColumns = Ints.toArray(filled);
        this.notes = sink.state()
                .notes()
                .map(saved -> StateJson.read(saved, Notes.class))
                .orElse(new Notes(null, Sample.NONE));
    }

    @Override
    public void resume(List<Batch> batches, SinkProgress saved) throws Exception {
        commit(batches);
    }

    @Override
    public void write(List<Batch> batches) throws Exception {
        if (!batches.isEmpty()) {
            commit(batches);
        }
    }

    @Override
    public void check() throws Exception {
        commit(List.of());
    }

    @Override
    public void finish() throws SQLException {
        requireNonNull(ledger).forget(connections.getConnection());
        connections.getConnection().commit();
    }

    @Override
    public void close() {
        connections.closeConnection();
        rejected.close();
        if (ledger != null) {
            ledger.close();
        }
    }

    private void commit(List<Batch> batches)
            throws IOException, SQLException, ClassNotFoundException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                transaction(connection(), requireNonNull(ledger), batches);
                return;
            } catch (SQLException e) {
                // Closing rolls back whatever is left.
                connections.closeConnection();
                statements = null;
                if (MySqlErrors.explain(e).code() == ErrorCode.TABLE_NOT_FOUND && sample().filled()) {
                    throw SinkProgress.behind(target.toString());
                }
                // After these the job starts again from the checkpoint, which holds the batches.
                if (attempt == MOST_ATTEMPTS || !MySqlErrors.explain(e).code().isTransient()) {
                    throw e;
                }
                Thread.sleep(100L * (attempt - 1));
            }
        }
    }

    private Connection connection() throws SQLException, ClassNotFoundException {
        Connection connection = connections.getConnection();
        if (connection == null) {
            connection = connections.getOrEstablishConnection();
            JdbcCalls.execute(connection, SESSION);
            if (ledger == null) {
                ledger = TableRegister.isAllowed(connection)
                        ? new RegisterLedger(target, sink, Optional.ofNullable(notes.entry()))
                        : new LockLedger(target, sink);
            }
            ledger.connected(connection);
            connection.setAutoCommit(false);
        }
        return connection;
    }

    private void transaction(Connection connection, Ledger book, List<Batch> batches) throws IOException, SQLException {
        if (!resumed) {
            book.resume(connection);
        }
        long last = book.check(connection, !batches.isEmpty());
        // From this read to the commit, nobody can alter, empty or drop the table.
        boolean filled = JdbcCalls.hasRows(connection, target.table());
        RowStatements open = statements(connection);
        Sample.Check sample = target.key().isEmpty()
                ? new AppendedSampleCheck(open, sample(), filled)
                : new KeyedSampleCheck(open, book, sample(), filled);
        RowChanges changes = new RowChanges(open, this::reject);
        for (Batch batch : batches) {
            // Keyed rows can be written again, and the sample learns from that whether they were there.
            if (!target.key().isEmpty() || batch.checkpointId() > last) {
                batch.forEachGroup(rows -> {
                    List<RowData> group = Lists.transform(
                            rows, row -> ProjectedRowData.from(filledColumns).replaceRow(row));
                    sample.beforeGroup(group);
                    changes.apply(group);
                });
                if (batch.equals(Iterables.getLast(batches))) {
                    changes.finish();
                    book.note(connection, batch.checkpointId());
                }
                sample.afterBatch();
            }
        }
        Notes next = new Notes(book.entry().orElse(null), sample.verdict(changes.lastPut()));
        rejected.flush();
        connection.commit();
        resumed = true;
        notes = next;
        sink.state().note(StateJson.write(next));
    }

    /** The rows that were there before the first commit are for the user to keep or remove. */
    private Sample sample() {
        return sink.state().progress().written() == 0 ? Sample.NONE : notes.sample();
    }

    private RowStatements statements(Connection connection) throws SQLException {
        List<StoredColumn> stored = StoredColumn.of(target, connection);
        if (statements == null || !statements.columns().stored().equals(stored)) {
            statements = new RowStatements(connection, target, new TargetColumns(target, stored));
        }
        return statements;
    }

    private void reject(RowData row, String reason) {
        if (!rejected.hasKafka()) {
            throw ErrorCode.MYSQL_REFUSED.failure(
                    "a row cannot be written to %s, and the job has no Kafka to keep it in: %s"
                            .formatted(target.table(), reason),
                    "change the table so that it takes the row, then resume");
        }
        rejected.send(row, ImmutableMap.of("reason", reason, "table", target.table()));
    }
}
