package dev.tailrace.connector.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.PreviousGtidSetDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.XAPrepareEventDataDeserializer;
import com.google.common.base.CharMatcher;
import dev.tailrace.connector.mysql.binlog.Transaction.Outcome;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Groups events into transactions and keeps the position. The rows of tables that nobody watches are dropped here. */
final class Transactions implements Predicate<Event>, AutoCloseable {
    private static final Pattern DEFINITION =
            Pattern.compile("(?is)\\A(\\s|/\\*.*?\\*/){0,100}+(ALTER|CREATE|DROP|RENAME)\\b");

    private final Transaction.Listener listener;
    private final Path spoolDirectory;
    private final Set<Long> watchedIds = new HashSet<>();
    private final Map<String, Long> savepoints = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The end of the last whole transaction. */
    private Position position;

    private @Nullable Spool events;
    private @Nullable MySqlGtid gtid;
    private long commitMillis;
    private long originalMillis;
    private boolean begun;
    private String xid = "";

    Transactions(Position from, Transaction.Listener listener, Path spoolDirectory) {
        this.position = from;
        this.listener = listener;
        this.spoolDirectory = spoolDirectory;
    }

    @Override
    public boolean test(Event event) {
        handle(event);
        // The file's description, which may show it to be another file, always follows a rotation.
        return events != null
                || event.type() == EventType.ROTATE
                || listener.reached(position, event.type() == EventType.HEARTBEAT);
    }

    /** Cuts events for this. */
    EventReader reader() {
        return new EventReader(spoolDirectory, this::needsWhole);
    }

    /** Of a large statement that writes rows, the beginning names the tables. */
    private boolean needsWhole(Event head) {
        return head.holdsRows()
                ? watchedIds.contains(head.tableId())
                : head.type() == EventType.TRANSACTION_PAYLOAD
                        || (head.type() == EventType.QUERY
                                && DEFINITION
                                        .matcher(Query.of(head).controlText())
                                        .find());
    }

    private void handle(Event event) {
        switch (event.type()) {
            case ROTATE -> rotate(event.decode(new RotateEventDataDeserializer()));
            case FORMAT_DESCRIPTION -> describeFile(event);
            case PREVIOUS_GTIDS -> {
                Gtids previous = Gtids.parse(
                        event.decode(new PreviousGtidSetDeserializer()).getGtidSet());
                Gtids known = position.gtids();
                position = position.at(event.end()).knowing(known == null ? previous : known.union(previous));
            }
            case GTID, ANONYMOUS_GTID -> {
                GtidEventData data = event.decode(new GtidEventDataDeserializer());
                begin(
                        event,
                        event.type() == EventType.GTID ? data.getMySqlGtid() : null,
                        data.getImmediateCommitTimestamp(),
                        data.getOriginalCommitTimestamp());
            }
            case GTID_TAGGED -> {
                GtidTaggedEventData data = event.decode(new GtidTaggedEventDataDeserializer());
                begin(
                        event,
                        data.getMySqlGtid(),
                        data.getImmediateCommitTimestamp(),
                        data.getOriginalCommitTimestamp());
            }
            case TRANSACTION_PAYLOAD -> {
                try (EventReader inner = reader()) {
                    inner.unpack(event, this::handle);
                }
            }
            case QUERY, EXECUTE_LOAD_QUERY -> query(event, Query.of(event).controlText());
            case TABLE_MAP -> {
                if (listener.watches(event.tableName())) {
                    watchedIds.add(event.tableId());
                    open(event).add(event);
                }
            }
            case XID -> end(event, Outcome.COMMITTED);
            case XA_PREPARE ->
                end(
                        event,
                        event.decode(new XAPrepareEventDataDeserializer()).isOnePhase()
                                ? Outcome.COMMITTED
                                : Outcome.XA_PREPARED);
            case INCIDENT -> throw event.unreadable("MySQL says there that it failed to log some changes");
            case UNKNOWN -> throw event.unreadable("it is of a kind that this release does not know");
            default -> {
                if (event.holdsRows() && !watchedIds.isEmpty() && watchedIds.contains(event.tableId())) {
                    open(event).add(event);
                }
            }
        }
    }

    private void rotate(RotateEventData next) {
        close(); // A crash cut this transaction off.
        long created = next.getBinlogFilename().equals(position.file()) ? position.fileCreated() : 0;
        position = new Position(
                position.server(),
                next.getBinlogFilename(),
                created,
                next.getBinlogPosition(),
                position.gtids(),
                position.millis());
    }

    private void describeFile(Event event) {
        Continuity.checkSameFile(position, event.millis());
        position = new Position(
                position.server(), position.file(), event.millis(), event.end(), position.gtids(), position.millis());
    }

    private void begin(Event event, @Nullable MySqlGtid id, long commitMicros, long originalMicros) {
        close();
        position = position.at(event.start());
        events = new Spool(spoolDirectory);
        gtid = id;
        commitMillis = commitMicros == 0 ? event.millis() : commitMicros / 1000;
        originalMillis = originalMicros == 0 ? commitMillis : originalMicros / 1000;
        begun = false;
        xid = "";
        watchedIds.clear();
        savepoints.clear();
    }

    private void query(Event event, String sql) {
        if (sql.equals("BEGIN")) {
            begun = true;
        } else if (sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
            end(event, sql.equals("COMMIT") ? Outcome.COMMITTED : Outcome.ROLLED_BACK);
        } else if (sql.startsWith("XA ")) {
            begun = true;
            xid = sql.substring(sql.indexOf(' ', 3) + 1);
            if (sql.startsWith("XA COMMIT") || sql.startsWith("XA ROLLBACK")) {
                end(event, sql.startsWith("XA COMMIT") ? Outcome.XA_COMMITTED : Outcome.ROLLED_BACK);
            }
        } else if (sql.startsWith("SAVEPOINT ")) {
            savepoints.put(
                    savepoint(sql.substring("SAVEPOINT ".length())), open(event).mark());
        } else if (sql.startsWith("ROLLBACK TO ")) {
            // The rows stay in the log when the transaction also wrote to a table that cannot roll back.
            Long mark = savepoints.get(savepoint(sql.substring("ROLLBACK TO ".length())));
            if (mark == null) {
                throw event.unreadable("it rolls back to a savepoint that was not logged");
            }
            open(event).rollBackTo(mark);
        } else {
            open(event).add(event);
            // CREATE TABLE ... SELECT is logged as the DDL, with these words, and then its rows.
            begun |= sql.endsWith("START TRANSACTION") && sql.startsWith("CREATE TABLE");
            if (!begun) {
                end(event, Outcome.COMMITTED);
            }
        }
    }

    private void end(Event event, Outcome outcome) {
        Spool whole = open(event);
        Position start = position;
        Gtids before = start.gtids();
        boolean repeated = gtid != null && before != null && before.contains(gtid);
        Gtids after = gtid == null || before == null ? null : repeated ? before : before.with(gtid);
        position = new Position(start.server(), start.file(), start.fileCreated(), event.end(), after, commitMillis);
        if (!repeated) {
            listener.accept(new Transaction(start, position, originalMillis, gtid, outcome, xid, whole));
        }
        events = outcome == Outcome.XA_PREPARED && !repeated ? null : whole;
        close();
    }

    private Spool open(Event event) {
        if (events == null) {
            throw event.unreadable("it stands outside any transaction");
        }
        return events;
    }

    private static String savepoint(String quoted) {
        return CharMatcher.anyOf("`\"").removeFrom(quoted);
    }

    @Override
    public void close() {
        if (events != null) {
            events.close();
            events = null;
        }
    }
}
