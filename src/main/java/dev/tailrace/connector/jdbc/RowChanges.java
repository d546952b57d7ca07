package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tailrace.problem.ErrorCode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/** Applies the changes of one transaction. A row whose unique value is taken waits until all the others have moved. */
final class RowChanges {
    private static final int ROWS_PER_STATEMENT = 1000;

    private final RowStatements statements;
    private final BiConsumer<RowData, String> rejected;
    private final Map<String, RowData> waiting = new LinkedHashMap<>();
    private @Nullable RowData lastPut;

    RowChanges(RowStatements statements, BiConsumer<RowData, String> rejected) {
        this.statements = statements;
        this.rejected = rejected;
    }

    /** Deletes go first: to MySQL the key that goes may be the same as one that comes. */
    void apply(List<RowData> group) throws SQLException {
        if (!waiting.isEmpty()) {
            group.forEach(row -> waiting.remove(statements.key().encode(row)));
        }
        Map<Boolean, List<RowData>> byRemoval =
                group.stream().collect(Collectors.partitioningBy(RowDataUtil::isRetractMsg));
        for (List<RowData> rows : Lists.partition(requireNonNull(byRemoval.get(true)), ROWS_PER_STATEMENT)) {
            statements.delete(rows);
        }
        List<RowData> writable = new ArrayList<>();
        for (RowData row : requireNonNull(byRemoval.get(false))) {
            Optional<String> fault = statements.columns().faultOf(row);
            if (fault.isPresent()) {
                reject(row, fault.get());
            } else {
                writable.add(row);
            }
        }
        Optional<String> upsert = writable.size() < RowStatements.BULK
                ? Optional.empty()
                : Upsert.clause(statements.connection(), statements.target(), statements.columns());
        for (List<RowData> rows : Lists.partition(writable, ROWS_PER_STATEMENT)) {
            if (upsert.isPresent()
                    && statements
                            .attempt(() -> statements.upsert(rows, upsert.get()))
                            .isEmpty()) {
                lastPut = Iterables.getLast(rows);
            } else {
                put(rows);
            }
        }
    }

    /** Comes after the last group. */
    void finish() throws SQLException {
        List<RowData> rows = List.copyOf(waiting.values());
        if (rows.isEmpty() || statements.attempt(() -> putAll(rows)).isEmpty()) {
            return;
        }
        UniqueValues values = new UniqueValues(statements, rows);
        if (statements
                .attempt(() -> {
                    values.park();
                    putAll(rows);
                })
                .isEmpty()) {
            return;
        }
        values.liftRows();
        for (int index = 0; index < rows.size(); index++) {
            int place = index;
            Optional<RowStatements.Refusal> refusal = statements.attempt(() -> values.putBack(place));
            if (refusal.filter(RowStatements.Refusal::collides).isPresent()) {
                throw ErrorCode.KEYS_COLLIDE.failure(
                        "two rows that the query tells apart are the same to a unique key of %s: %s"
                                .formatted(
                                        statements.target().table(),
                                        refusal.get().reason()),
                        "give its key columns the collation utf8mb4_0900_bin, or a wider type if AUTO_INCREMENT has run out, then resume");
            }
            if (refusal.isPresent()) {
                reject(rows.get(index), refusal.get().reason());
            }
        }
    }

    /** The last row that MySQL took at once. */
    Optional<RowData> lastPut() {
        return Optional.ofNullable(lastPut);
    }

    private void putAll(List<RowData> rows) throws SQLException {
        for (List<RowData> part : Lists.partition(rows, ROWS_PER_STATEMENT)) {
            statements.put(part);
        }
    }

    /** Halves the rows until the one that MySQL refuses stands alone. */
    private void put(List<RowData> rows) throws SQLException {
        Optional<RowStatements.Refusal> refusal = statements.attempt(() -> statements.put(rows));
        if (refusal.isEmpty()) {
            lastPut = Iterables.getLast(rows);
        } else if (rows.size() > 1) {
            put(rows.subList(0, rows.size() / 2));
            put(rows.subList(rows.size() / 2, rows.size()));
        } else if (refusal.get().collides()) {
            waiting.put(statements.key().encode(rows.get(0)), rows.get(0));
        } else {
            reject(rows.get(0), refusal.get().reason());
        }
    }

    private void reject(RowData row, String reason) throws SQLException {
        rejected.accept(row, reason);
        // An older value of the row would look right, and be wrong.
        statements.delete(List.of(row));
    }
}
