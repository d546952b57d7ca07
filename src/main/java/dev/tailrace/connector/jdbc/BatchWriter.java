package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.tailrace.connector.commit.Batch;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageWriter;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/** Writes batches in one transaction, and tries again when MySQL gives it up. */
final class BatchWriter implements BatchTarget.Writer {
    private static final int MOST_ATTEMPTS = 5;
    private static final int ROWS_PER_STATEMENT = 1000;
    /** With the usual timeout, a transaction whose connection vanished would hold its locks for eight hours. */
    private static final String SESSION =
            "SET SESSION sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES'), wait_timeout = CAST(LEAST(@@wait_timeout, 120) AS UNSIGNED)";

    private final Target target;
    private final String id;
    private final SimpleJdbcConnectionProvider connections;
    private final RejectedRecords rejected;
    private final MessageWriter json;
    private @Nullable RowStatements statements;

    /** The id is this sink's name in {@link AppendLog}. */
    BatchWriter(Target target, String id, MetricGroup metrics) {
        this.target = target;
        this.id = id;
        this.connections = new SimpleJdbcConnectionProvider(target.connection());
        this.rejected = new RejectedRecords(target.kafka(), metrics);
        this.json = new MessageWriter(target.type(), JsonOptions.DEFAULT);
    }

    @Override
    public void resume(List<Batch> batches, SinkProgress saved)
            throws IOException, SQLException, ClassNotFoundException, InterruptedException {
        if (target.key().isEmpty()) {
            saved.check(
                    AppendLog.last(connections.getOrEstablishConnection(), id),
                    "the MySQL table " + target.table(),
                    "empty it, run DELETE FROM %s WHERE writer = '%s',".formatted(AppendLog.TABLE, id));
        }
        write(batches);
    }

    @Override
    public void write(List<Batch> batches)
            throws IOException, SQLException, ClassNotFoundException, InterruptedException {
        try {
            write(batches, false);
        } catch (ProblemException e) {
            if (e.gravest().code() != ErrorCode.KEYS_COLLIDE) {
                throw e;
            }
            // A row may only have met a unique value that another of these changes gives up, or that a replay has yet
            // to reach.
            connections.getConnection().rollback();
            write(batches, true);
        }
    }

    private void write(List<Batch> batches, boolean clearsFirst)
            throws IOException, SQLException, ClassNotFoundException, InterruptedException {
        for (int attempt = 1; !batches.isEmpty(); attempt++) {
            try {
                transaction(batches, clearsFirst);
                return;
            } catch (SQLException e) {
                // Closing rolls back whatever is left.
                connections.closeConnection();
                statements = null;
                // After these the job starts again from the checkpoint, which holds the batches.
                if (attempt == MOST_ATTEMPTS || !MySqlErrors.explain(e).code().isTransient()) {
                    throw e;
                }
                Thread.sleep(100L * (attempt - 1));
            }
        }
    }

    @Override
    public void close() {
        connections.closeConnection();
        rejected.close();
    }

    private void transaction(List<Batch> batches, boolean clearsFirst)
            throws IOException, SQLException, ClassNotFoundException {
        Connection connection = connections.getConnection();
        if (statements == null) {
            connection = connections.getOrEstablishConnection();
            connection.setAutoCommit(false);
            try (Statement settings = connection.createStatement()) {
                settings.execute(SESSION);
            }
            statements = new RowStatements(connection, target);
        }
        RowStatements open = statements;

        if (clearsFirst) {
            for (Batch batch : batches) {
                batch.forEachGroup(open::delete);
            }
        }
        for (Batch batch : batches) {
            if (!target.key().isEmpty() || AppendLog.claim(connection, id, batch.checkpointId())) {
                batch.forEachGroup(group -> apply(group, open));
            }
        }
        rejected.flush();
        connection.commit();
    }

    /** Deletes go first: to MySQL the key that goes may be the same as one that comes. */
    private void apply(List<RowData> group, RowStatements open) throws SQLException {
        Map<Boolean, List<RowData>> byRemoval =
                group.stream().collect(Collectors.partitioningBy(RowDataUtil::isRetractMsg));
        for (List<RowData> rows : Lists.partition(requireNonNull(byRemoval.get(true)), ROWS_PER_STATEMENT)) {
            open.delete(rows);
        }
        List<RowData> writable = new ArrayList<>();
        for (RowData row : requireNonNull(byRemoval.get(false))) {
            Optional<String> fault = open.faultOf(row);
            if (fault.isPresent()) {
                reject(row, fault.get(), open);
            } else {
                writable.add(row);
            }
        }
        for (List<RowData> rows : Lists.partition(writable, ROWS_PER_STATEMENT)) {
            put(rows, open);
        }
    }

    /** Halves the rows until the one that MySQL refuses stands alone. */
    private void put(List<RowData> rows, RowStatements open) throws SQLException {
        Optional<String> refusal = open.tryPut(rows);
        if (refusal.isPresent() && rows.size() == 1) {
            reject(rows.get(0), refusal.get(), open);
        } else if (refusal.isPresent()) {
            put(rows.subList(0, rows.size() / 2), open);
            put(rows.subList(rows.size() / 2, rows.size()), open);
        }
    }

    private void reject(RowData row, String reason, RowStatements open) throws SQLException {
        if (target.kafka().isEmpty()) {
            throw ErrorCode.MYSQL_REFUSED.failure(
                    "a row cannot be written to %s, and the job has no Kafka to keep it in: %s"
                            .formatted(target.table(), reason),
                    "change the table so that it takes the row, then resume");
        }
        try {
            rejected.send(
                    RejectedRecords.topicFor(target.pipeline()),
                    null,
                    json.plain(row),
                    List.of(),
                    ImmutableMap.of("reason", reason, "table", target.table()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // An older value of the row would look right, and be wrong.
        open.delete(List.of(row));
    }
}
