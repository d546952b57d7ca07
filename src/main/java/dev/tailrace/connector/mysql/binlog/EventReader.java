package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.google.common.io.ByteStreams;
import dev.tailrace.connector.mysql.value.Bytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Cuts events from a stream without decoding them, so that those of other tables cost next to nothing. */
final class EventReader {
    private static final int HEADER = 19;
    private static final int IGNORABLE_FLAG = 0x80;
    private static final int PAYLOAD_COMPRESSION_FIELD = 2;
    private static final int ZSTD = 0;
    private static final EventType[] TYPES = IntStream.range(0, 256)
            .mapToObj(code -> requireNonNullElse(EventType.byEventNumber(code), EventType.UNKNOWN))
            .toArray(EventType[]::new);

    private final byte[] header = new byte[HEADER];
    private final byte[] reused = new byte[1 << 16];
    private final CRC32 crc = new CRC32();
    private int checksumLength;
    private long offset;

    void expectChecksums(ChecksumType type) {
        checksumLength = type.getLength();
    }

    void moveTo(long nextOffset) {
        offset = nextOffset;
    }

    /** Null at the stream's end. */
    @Nullable
    Event read(InputStream in) throws IOException {
        int first = ByteStreams.read(in, header, 0, HEADER);
        if (first == 0) {
            return null;
        }
        ByteStreams.readFully(in, header, first, HEADER - first);
        EventType type = TYPES[header[4] & 0xFF];
        int length = (int) Bytes.littleEndian(header, 9, 4) - HEADER;
        byte[] body = length <= reused.length ? reused : new byte[length];
        ByteStreams.readFully(in, body, 0, length);

        long next = Bytes.littleEndian(header, 13, 4);
        long start = offset;
        if (next != 0 && type != EventType.HEARTBEAT) {
            // The header has 32 bits, and one large transaction can take a file past them.
            offset += (next - offset) & 0xFFFF_FFFFL;
            start = offset - length - HEADER;
        }
        boolean ignorable = type == EventType.UNKNOWN && (header[17] & IGNORABLE_FLAG) != 0;
        Event event = new Event(
                ignorable ? EventType.IGNORABLE : type,
                Bytes.littleEndian(header, 0, 4) * 1000,
                start,
                offset,
                body,
                type == EventType.FORMAT_DESCRIPTION ? length : length - checksumLength);
        if (type == EventType.FORMAT_DESCRIPTION) {
            expectChecksums(
                    event.decode(new FormatDescriptionEventDataDeserializer()).getChecksumType());
        } else if (checksumLength > 0 && offset != start) {
            verify(event);
        }
        return event;
    }

    /** Hands on the events of a compressed transaction one by one, since it may be of any size when unpacked. */
    static void unpack(Event payload, Consumer<Event> each) {
        try {
            com.github.shyiko.mysql.binlog.io.ByteArrayInputStream fields = payload.stream();
            long compression = ZSTD;
            for (int field = fields.readPackedInteger(); field != 0; field = fields.readPackedInteger()) {
                byte[] value = fields.read(fields.readPackedInteger());
                compression = field == PAYLOAD_COMPRESSION_FIELD ? value[0] : compression;
            }
            InputStream packed = new java.io.ByteArrayInputStream(
                    payload.body(), fields.getPosition(), payload.length() - fields.getPosition());
            try (InputStream events = compression == ZSTD
                    ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(packed).setLongMax(31))
                    : packed) {
                EventReader inner = new EventReader();
                for (Event event = inner.read(events); event != null; event = inner.read(events)) {
                    each.accept(new Event(
                            event.type(),
                            event.millis(),
                            payload.start(),
                            payload.end(),
                            event.body(),
                            event.length()));
                }
            }
        } catch (IOException e) {
            throw payload.unreadable(e.toString());
        }
    }

    private void verify(Event event) {
        crc.reset();
        crc.update(header);
        crc.update(event.body(), 0, event.length());
        if (crc.getValue() != Bytes.littleEndian(event.body(), event.length(), checksumLength)) {
            throw event.unreadable("its checksum is wrong");
        }
    }
}
