package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventMetadata;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.value.Bytes;
import dev.tailrace.connector.mysql.value.Charsets;
import dev.tailrace.connector.mysql.value.LoggedValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** How a table's rows lie in the events behind one table map. */
final class RowLayout {
    private static final int TABLE_ID_AND_FLAGS = 8;
    private static final int SHORTEST_LONG_WIDTH = 251;

    private final Event tableMap;
    private final LoggedValues.Cell[] cells;

    RowLayout(Event tableMap, Charsets charsets) {
        this.tableMap = tableMap;
        TableMapEventData map = tableMap.decode(new TableMapEventDataDeserializer());
        TableMapEventMetadata metadata = requireNonNullElse(map.getEventMetadata(), new TableMapEventMetadata());
        BitSet unsigned = requireNonNullElse(metadata.getSignedness(), new BitSet());
        AtomicInteger strings = new AtomicInteger();
        cells = new LoggedValues.Cell[map.getColumnTypes().length];
        for (int column = 0; column < cells.length; column++) {
            cells[column] = LoggedValues.cell(
                    map.getColumnTypes()[column] & 0xFF,
                    map.getColumnMetadata()[column],
                    unsigned.get(column),
                    () -> collation(metadata, strings.getAndIncrement()),
                    charsets);
        }
    }

    boolean isFrom(Event other) {
        return Arrays.equals(
                tableMap.body(),
                TABLE_ID_AND_FLAGS,
                tableMap.length(),
                other.body(),
                TABLE_ID_AND_FLAGS,
                other.length());
    }

    int columnCount() {
        return cells.length;
    }

    boolean fits(TableSchema schema) {
        return schema.columns().size() == cells.length
                && IntStream.range(0, cells.length)
                        .allMatch(column -> schema.columns().get(column).type().isStoredAs(cells[column].type()));
    }

    /** Whether the event has every column of its rows. */
    boolean isWhole(Event rows) {
        int images = EventType.isUpdate(rows.type()) ? 2 : 1;
        int at = bitmapsAt(rows);
        for (int image = 0; image < images; image++, at += presenceLength(rows)) {
            for (int column = 0; column < cells.length; column++) {
                if (!isSet(rows.body(), at, column)) {
                    return false;
                }
            }
        }
        return rows.type() != EventType.PARTIAL_UPDATE_ROWS_EVENT;
    }

    /** A whole event as one that can be decoded for these columns. Empty if their values are too large to hold. */
    Optional<Event> held(Event rows, BitSet wanted) {
        return rows.onDisk() == null ? Optional.of(rows) : new LargeRows(cells, wanted).shrink(rows, firstRowAt(rows));
    }

    /** The changes of a whole event. Columns that are not wanted stay null. */
    List<RowChange> decode(Event rows, BitSet wanted) {
        boolean hasBefore = !EventType.isWrite(rows.type());
        boolean hasAfter = !EventType.isDelete(rows.type());
        List<RowChange> changes = new ArrayList<>();
        int at = firstRowAt(rows);
        while (at < rows.length()) {
            Object[] before = hasBefore ? new Object[cells.length] : null;
            Object[] after = hasAfter ? new Object[cells.length] : null;
            at = before == null ? at : decode(rows.body(), at, wanted, before);
            at = after == null ? at : decode(rows.body(), at, wanted, after);
            changes.add(new RowChange(before, after));
        }
        if (at != rows.length()) {
            throw rows.unreadable("its rows do not end where it does");
        }
        return changes;
    }

    private int decode(byte[] body, int nullsAt, BitSet wanted, Object[] row) {
        int at = nullsAt + bitmapLength();
        for (int column = 0; column < cells.length; column++) {
            if (!isSet(body, nullsAt, column)) {
                LoggedValues.Cell cell = cells[column];
                int length = cell.fixedLength() + (int) Bytes.littleEndian(body, at, cell.lengthBytes());
                at += cell.lengthBytes();
                if (wanted.get(column)) {
                    row[column] = cell.decoder().decode(body, at, length);
                }
                at += length;
            }
        }
        return at;
    }

    private static int firstRowAt(Event rows) {
        return bitmapsAt(rows) + (EventType.isUpdate(rows.type()) ? 2 : 1) * presenceLength(rows);
    }

    private static int bitmapsAt(Event rows) {
        int at = widthAt(rows);
        return at + ((rows.body()[at] & 0xFF) < SHORTEST_LONG_WIDTH ? 1 : 3);
    }

    /** By the event's own count of columns. Early 8.0 counts those of functional indexes there, and not in the table map. */
    private static int presenceLength(Event rows) {
        int at = widthAt(rows);
        int first = rows.body()[at] & 0xFF;
        return ((first < SHORTEST_LONG_WIDTH ? first : (int) Bytes.littleEndian(rows.body(), at + 1, 2)) + 7) / 8;
    }

    private static int widthAt(Event rows) {
        boolean firstVersion = rows.type() == EventType.WRITE_ROWS
                || rows.type() == EventType.UPDATE_ROWS
                || rows.type() == EventType.DELETE_ROWS;
        int extra = firstVersion ? 0 : (int) Bytes.littleEndian(rows.body(), TABLE_ID_AND_FLAGS, 2);
        return TABLE_ID_AND_FLAGS + extra;
    }

    private int bitmapLength() {
        return (cells.length + 7) / 8;
    }

    private static boolean isSet(byte[] body, int bitmapAt, int bit) {
        return (body[bitmapAt + (bit >> 3)] >> (bit & 7) & 1) != 0;
    }

    private int collation(TableMapEventMetadata metadata, int string) {
        TableMapEventMetadata.DefaultCharset usual = metadata.getDefaultCharset();
        if (usual != null) {
            return requireNonNullElse(usual.getCharsetCollations(), Map.<Integer, Integer>of())
                    .getOrDefault(string, usual.getDefaultCharsetCollation());
        }
        if (metadata.getColumnCharsets() == null) {
            throw tableMap.unreadable("it names no character sets, so a server before MySQL 8 wrote it");
        }
        return metadata.getColumnCharsets().get(string);
    }
}
