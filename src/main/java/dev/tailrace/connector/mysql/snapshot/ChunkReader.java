package dev.tailrace.connector.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import dev.tailrace.connector.mysql.binlog.Binlog;
import dev.tailrace.connector.mysql.binlog.BinlogFiles;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.binlog.Window;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.RowLimit;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Literals;
import dev.tailrace.connector.mysql.value.SelectedValues;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.jspecify.annotations.Nullable;

/**
 * Reads one chunk in one read view, a page at a time, and gives its rows as they were at one binlog position. Rows are
 * streamed, so only the few that changed while the view was opened are ever held.
 */
public final class ChunkReader {
    static final int MOST_PAGES = 32;

    /** An open view makes DDL wait, and everything else behind the DDL. */
    private static final Duration LONGEST_VIEW = Duration.ofSeconds(2);

    private static final int TABLE_DEFINITION_CHANGED = 1412;

    private final Session view;
    private final ViewGuard guard;
    private final Binlog binlog;
    private final MySqlSnapshotSplit chunk;
    private final KeyOrder order;
    private final TableSchema schema;
    private final Window window;
    private final long deadline = System.nanoTime() + LONGEST_VIEW.toNanos();

    /** By key, the last word of the window: the row, or empty if it is gone. */
    private final Map<List<String>, Optional<Object[]>> changed = new HashMap<>();

    private KeyRange unread;

    private int pages;
    private long rows;

    private ChunkReader(Session view, Binlog binlog, MySqlSnapshotSplit chunk, TableSchema schema, Window window) {
        this.view = view;
        this.guard = new ViewGuard(view);
        this.binlog = binlog;
        this.chunk = chunk;
        this.order = Splits.orderOf(chunk);
        this.schema = schema;
        this.window = window;
        this.unread = Splits.rangeOf(chunk);
        guard.arm();
    }

    /** Empty if no usable view could be had just now; ask again. */
    public static Optional<ChunkReader> open(
            Session view, Binlog binlog, MySqlSnapshotSplit chunk, UnaryOperator<TableSchema> labelKey) {
        BinlogFiles files = new BinlogFiles(view);
        Optional<Position> low = files.visibleEnd();
        if (low.isEmpty() || !startView(view, binlog.table())) {
            return Optional.empty();
        }
        Position high = files.end();
        TableDefinition definition = TableDefinition.read(view, binlog.table());
        TableSchema schema = labelKey.apply(definition.schema(binlog.table()));
        if (!KeyOrder.of(definition, schema).equals(Splits.orderOf(chunk))) {
            throw ErrorCode.TABLE_CHANGED.needingRepair(
                    "the key of %s was altered during the snapshot".formatted(binlog.table()));
        }
        Optional<Window> window = Window.read(binlog, low.get(), high, schema);
        if (window.isEmpty()) {
            view.execute("COMMIT");
        }
        return window.map(usable -> new ChunkReader(view, binlog, chunk, schema, usable));
    }

    private static boolean startView(Session view, TableName table) {
        return view.call(connection -> {
            Queries.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
            try {
                // From here on no DDL can change the table.
                return Queries.execute(connection, "SELECT 1 FROM " + table.quoted() + " LIMIT 1");
            } catch (SQLException e) {
                Queries.execute(connection, "COMMIT");
                if (e.getErrorCode() != TABLE_DEFINITION_CHANGED) {
                    throw e;
                }
                return false;
            }
        });
    }

    public TableSchema schema() {
        return schema;
    }

    public Position watermark() {
        return window.end().position();
    }

    /** Hands over the next rows, with values for the wanted columns, which include the key. Returns whether the view has ended. */
    public boolean readPage(int limit, BitSet wanted, Consumer<Object[]> each) {
        if (!guard.disarm()) {
            return true;
        }
        int[] key = schema.keyPositions();
        if (pages++ == 0) {
            window.changes().stream()
                    .flatMap(event -> event.decode(wanted).stream())
                    .forEach(change -> {
                        Optional.ofNullable(change.before())
                                .ifPresent(row -> changed.put(order.keyOf(row, key), Optional.empty()));
                        Optional.ofNullable(change.after())
                                .ifPresent(row -> changed.put(order.keyOf(row, key), Optional.of(row)));
                    });
        }
        Optional<Object[]> last = select(limit, wanted.stream().toArray(), row -> {
            if (changed.isEmpty() || !changed.containsKey(order.keyOf(row, key))) {
                each.accept(row);
            }
        });
        List<String> end = last.map(row -> order.keyOf(row, key)).orElse(unread.end());
        for (List<String> inPage :
                order.within(binlog.session(), changed.keySet(), List.of(new KeyRange(unread.start(), end)))) {
            requireNonNull(changed.remove(inPage)).ifPresent(each);
        }
        boolean finished = end.equals(unread.end()) || pages >= MOST_PAGES || System.nanoTime() > deadline;
        unread = new KeyRange(end, unread.end());
        if (finished && guard.disarm()) {
            view.execute("COMMIT");
        }
        return finished;
    }

    /** A view can end before its first page. */
    public boolean hasReadAPage() {
        return pages > 0;
    }

    /** The chunk as a checkpoint or the enumerator must know it: finished, as far as it has been read. */
    public MySqlSnapshotSplit asSplit() {
        return hasReadAPage() ? Splits.finished(chunk, window.end(), unread.start(), rows) : chunk;
    }

    /** Returns the last row if more may follow it. */
    private Optional<Object[]> select(int limit, int[] columns, Consumer<Object[]> each) {
        List<Column> selection =
                IntStream.of(columns).mapToObj(schema.columns()::get).toList();
        ColumnType[] types = selection.stream().map(Column::type).toArray(ColumnType[]::new);
        String sql = order.select(selection, binlog.table(), unread) + " LIMIT " + limit;
        return view.search(KeyOrder.purposeOfSelect(binlog.table()), connection -> {
            Object[] row = null;
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.setFetchSize(Integer.MIN_VALUE); // The driver's sign for one row at a time.
                // The ResultSet itself takes a lock for every value.
                ResultsetRows selected =
                        statement.executeQuery(sql).unwrap(Resultset.class).getRows();
                int count = 0;
                Row texts = selected.next();
                // Not earlier, or a query that is slow to answer would never give a row.
                guard.arm();
                for (; texts != null; texts = next(selected), count++) {
                    row = new Object[schema.columns().size()];
                    for (int index = 0; index < columns.length; index++) {
                        byte[] text = texts.getBytes(index);
                        row[columns[index]] = text == null ? null : SelectedValues.parse(types[index], text);
                    }
                    each.accept(row);
                }
                rows += count;
                return Optional.ofNullable(count == limit || guard.hasFired() ? row : null);
            } catch (CJException | SQLException e) {
                if (RowLimit.caused(e)) {
                    throw tooLarge(row == null ? unread.start() : order.keyOf(row, schema.keyPositions()));
                }
                throw SQLExceptionsMapping.translateException(e);
            }
        });
    }

    private ProblemException tooLarge(List<String> keyBefore) {
        return RowLimit.refusal("the row of %s with the key %s"
                .formatted(
                        binlog.table(),
                        order.rowAfter(binlog.session(), binlog.table(), keyBefore, 1)
                                .map(key -> Literals.shown(
                                        Lists.transform(order.parts(), KeyOrder.Part::column), Arrays.asList(key)))
                                .orElse("that was last")));
    }

    /** Null at the page's end, or where the guard has cut it off. */
    private @Nullable Row next(ResultsetRows selected) {
        try {
            return selected.next();
        } catch (RuntimeException e) {
            if (guard.hasFired()) {
                return null;
            }
            throw e;
        }
    }
}
