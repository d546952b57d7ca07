package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.google.common.collect.Lists;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffsetKind;

/** Finds the place that a {@code scan.startup.mode} without a snapshot means. */
public final class StartupSearch {
    private final Binlog binlog;
    private final BinlogFiles files;

    public StartupSearch(Binlog binlog) {
        this.binlog = binlog;
        this.files = binlog.files();
    }

    /** Empty if the server is too busy just now; ask again. */
    public Optional<Bookmark> find(BinlogOffset wanted) {
        BinlogOffsetKind kind = requireNonNull(wanted.getOffsetKind());
        return switch (kind) {
            case LATEST ->
                files.visibleEnd().flatMap(low -> {
                    TableSchema schema = TableDefinition.read(binlog.session(), binlog.table())
                            .schema(binlog.table());
                    return Window.read(binlog, low, files.end(), schema).map(Window::end);
                });
            case EARLIEST ->
                Optional.of(new Bookmark(Scan.head(binlog, files.list().get(0).name()), TableState.UNKNOWN));
            case TIMESTAMP ->
                Optional.of(new Bookmark(
                        atTime(wanted.getTimestampSec() * 1000 + wanted.getPosition()), TableState.UNKNOWN));
            case NON_STOPPING -> throw new IllegalArgumentException("this kind of offset only ends a split");
            case SPECIFIC ->
                Optional.of(
                        wanted.getFilename().isEmpty()
                                ? new Bookmark(
                                        new Position(files.serverUuid(), "", 0, 0, Gtids.parse(wanted.getGtidSet()), 0),
                                        TableState.UNKNOWN)
                                : atOffset(wanted));
        };
    }

    private Position atTime(long millis) {
        Position end = files.end();
        if (millis > end.millis()) {
            throw refusal("is in the future by MySQL's clock");
        }
        List<String> names = files.list().stream().map(BinlogFiles.File::name).toList();
        // A file's time is in whole seconds.
        int found = Collections.binarySearch(
                Lists.transform(names, name -> Scan.head(binlog, name).fileCreated() + 1000), millis);
        int first = Math.max(0, (found < 0 ? -found - 1 : found) - 1);
        Position start = Scan.head(binlog, names.get(first));
        if (start.fileCreated() > millis && Position.number(start.file()) > 1) {
            throw refusal("is before MySQL's oldest binlog file, which starts at "
                    + Instant.ofEpochMilli(start.fileCreated()));
        }
        return firstTransaction(start, end, transaction -> transaction.end().millis() >= millis)
                .position();
    }

    private Bookmark atOffset(BinlogOffset wanted) {
        Position named = new Continuity(binlog.session())
                .locate(Position.startOf(files.serverUuid(), wanted.getFilename())
                        .at(wanted.getPosition()));
        long offset = behindEvents(named, wanted.getRestartSkipEvents());
        // From the file's start, because the offset may lie inside a transaction, and for the GTIDs before it.
        AtomicLong rowsBefore = new AtomicLong(wanted.getRestartSkipRows());
        Bookmark found = firstTransaction(Scan.head(binlog, named.file()), named.at(offset), transaction -> {
            boolean holdsOffset = transaction.end().offset() > offset;
            if (holdsOffset) {
                rowsBefore.addAndGet(countRows(transaction, offset));
            }
            return holdsOffset;
        });
        return new Bookmark(found.position(), found.table(), rowsBefore.get(), null);
    }

    private long behindEvents(Position from, long count) {
        if (count == 0) {
            return from.offset();
        }
        return Long.parseLong(binlog
                .session()
                .rows("SHOW BINLOG EVENTS IN ? FROM %d LIMIT %d, 1".formatted(from.offset(), count - 1), from.file())
                .stream()
                .findFirst()
                .orElseThrow(() -> refusal("skips more events than its file has"))
                .get(4));
    }

    private long countRows(Transaction transaction, long beforeOffset) {
        AtomicLong count = new AtomicLong();
        TableMaps maps = new TableMaps(binlog);
        transaction.events().forEach(event -> {
            if (event.type() == EventType.TABLE_MAP) {
                maps.add(event);
            } else if (event.holdsRows() && event.start() < beforeOffset) {
                RowLayout layout = maps.of(event).layout();
                BitSet none = new BitSet();
                count.addAndGet(layout.decode(layout.held(event, none).orElseThrow(), none)
                        .size());
            }
        });
        return count.get();
    }

    /** The start of the first transaction that passes the test, or else the end of the stretch. */
    private Bookmark firstTransaction(Position from, Position to, Predicate<Transaction> test) {
        List<Position> found = new ArrayList<>();
        Position end = Scan.read(binlog, from, to, new Transaction.Listener() {
            @Override
            public void accept(Transaction transaction) {
                if (test.test(transaction)) {
                    found.add(transaction.start());
                }
                transaction.events().close();
            }

            @Override
            public boolean reached(Position position, boolean idle) {
                return found.isEmpty();
            }

            @Override
            public boolean watches(TableName table) {
                return binlog.folded(table).equals(binlog.table());
            }
        });
        return new Bookmark(found.isEmpty() ? end : found.get(0), TableState.UNKNOWN);
    }

    private static ProblemException refusal(String why) {
        return ErrorCode.SETTING_INVALID.failure(
                "the place to start from " + why, "choose another, or start with a snapshot");
    }
}
