package dev.tailrace.connector.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.google.common.io.ByteSource;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Bytes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.commons.io.input.UnsynchronizedByteArrayInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One binlog event, not yet decoded.
 *
 * @param start its offset in the file
 * @param end the offset behind it; the same as the start for an event that is not in the file
 * @param body may be longer than {@code length}, and is overwritten by the next event unless this is a {@link #copy}
 * @param onDisk null unless the body is only the beginning of one that is too large to hold. It lasts until the next event.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Event(
        EventType type,
        long millis,
        long start,
        long end,
        byte[] body,
        int length,
        @Nullable ByteSource onDisk) {
    Event(EventType type, long millis, long start, long end, byte[] body, int length) {
        this(type, millis, start, end, body, length, null);
    }

    /** The same event at the place of another, which holds it compressed. */
    Event inside(Event payload) {
        return new Event(type, millis, payload.start, payload.end, body, length, onDisk);
    }

    /** With its whole body in memory. */
    Event held() {
        try {
            byte[] all = onDisk == null ? null : onDisk.read();
            return all == null ? this : new Event(type, millis, start, end, all, all.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ByteSource content() {
        return onDisk == null ? ByteSource.wrap(body).slice(0, length) : onDisk;
    }

    Event copy() {
        return new Event(type, millis, start, end, Arrays.copyOf(body, length), length);
    }

    /** Of a table map or a rows event. */
    long tableId() {
        return Bytes.littleEndian(body, 0, 6);
    }

    boolean holdsRows() {
        return EventType.isRowMutation(type) || type == EventType.PARTIAL_UPDATE_ROWS_EVENT;
    }

    /** Of a table map. */
    TableName tableName() {
        int databaseLength = body[8] & 0xFF;
        int tableAt = 9 + databaseLength + 2;
        return new TableName(
                new String(body, 9, databaseLength, UTF_8), new String(body, tableAt, body[tableAt - 1] & 0xFF, UTF_8));
    }

    /** The decoders read a byte at a time, and the JDK's stream would take a lock for each. */
    @SuppressWarnings("deprecation") // Its builder costs more than decoding the event.
    ByteArrayInputStream stream() {
        return new ByteArrayInputStream(new UnsynchronizedByteArrayInputStream(body, 0, length));
    }

    <T extends EventData> T decode(EventDataDeserializer<T> decoder) {
        try {
            return decoder.deserialize(stream());
        } catch (IOException e) {
            throw unreadable(e.toString());
        }
    }

    ProblemException unreadable(String reason) {
        return ErrorCode.BINLOG_UNUSABLE.needingRepair(
                "the binlog's %s event at offset %d cannot be read: %s".formatted(type, start, reason));
    }
}
