package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.google.common.io.ByteStreams;
import dev.tailrace.connector.io.ScratchFile;
import dev.tailrace.connector.mysql.value.Bytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Cuts events from a stream without decoding them, so that those of other tables cost next to nothing. A large event
 * passes through in pieces, into a file if it is needed.
 */
final class EventReader implements AutoCloseable {
    static final int LARGEST_HELD = 4 << 20;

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
    private final Path directory;
    private final Predicate<Event> needsWhole;
    private @Nullable ScratchFile large;
    private int checksumLength;
    private long offset;

    /** The predicate is asked of each large event, of which it sees the beginning. */
    EventReader(Path directory, Predicate<Event> needsWhole) {
        this.directory = directory;
        this.needsWhole = needsWhole;
    }

    void expectChecksums(ChecksumType type) {
        checksumLength = type.getLength();
    }

    void moveTo(long nextOffset) {
        offset = nextOffset;
    }

    /** Null at the stream's end. */
    @Nullable
    Event read(InputStream in) throws IOException {
        close();
        int first = ByteStreams.read(in, header, 0, HEADER);
        if (first == 0) {
            return null;
        }
        ByteStreams.readFully(in, header, first, HEADER - first);
        EventType type = TYPES[header[4] & 0xFF];
        long size = Bytes.littleEndian(header, 9, 4) - HEADER;
        int length = size > LARGEST_HELD ? reused.length : (int) size;
        byte[] body = length <= reused.length ? reused : new byte[length];
        ByteStreams.readFully(in, body, 0, length);

        long next = Bytes.littleEndian(header, 13, 4);
        long start = offset;
        if (next != 0 && type != EventType.HEARTBEAT) {
            // The header has 32 bits, and one large transaction can take a file past them.
            offset += (next - offset) & 0xFFFF_FFFFL;
            start = offset - size - HEADER;
        }
        boolean ignorable = type == EventType.UNKNOWN && (header[17] & IGNORABLE_FLAG) != 0;
        Event event = new Event(
                ignorable ? EventType.IGNORABLE : type,
                Bytes.littleEndian(header, 0, 4) * 1000,
                start,
                offset,
                body,
                type == EventType.FORMAT_DESCRIPTION || length < size ? length : length - checksumLength);
        if (length < size) {
            return finishLarge(event, size - checksumLength, in);
        }
        if (type == EventType.FORMAT_DESCRIPTION) {
            expectChecksums(
                    event.decode(new FormatDescriptionEventDataDeserializer()).getChecksumType());
        } else if (checksumLength > 0 && offset != start) {
            verify(event);
        }
        return event;
    }

    /** Hands on the events of a compressed transaction one by one, since it may be of any size when unpacked. */
    void unpack(Event payload, Consumer<Event> each) {
        try (InputStream packed = payload.content().openStream()) {
            com.github.shyiko.mysql.binlog.io.ByteArrayInputStream fields = payload.stream();
            long compression = ZSTD;
            for (int field = fields.readPackedInteger(); field != 0; field = fields.readPackedInteger()) {
                byte[] value = fields.read(fields.readPackedInteger());
                compression = field == PAYLOAD_COMPRESSION_FIELD ? value[0] : compression;
            }
            ByteStreams.skipFully(packed, fields.getPosition());
            try (InputStream events = compression == ZSTD
                    ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(packed).setLongMax(31))
                    : packed) {
                for (Event event = read(events); event != null; event = read(events)) {
                    each.accept(event.inside(payload));
                }
            }
        } catch (IOException e) {
            throw payload.unreadable(e.toString());
        }
    }

    /** Lets go of the last large event. */
    @Override
    public void close() {
        if (large != null) {
            large.close();
            large = null;
        }
    }

    private Event finishLarge(Event head, long size, InputStream in) throws IOException {
        ScratchFile file = needsWhole.test(head) ? new ScratchFile(directory) : null;
        large = file;
        crc.reset();
        crc.update(header);
        byte[] piece = head.body().clone();
        for (long done = 0; done < size; done += piece.length) {
            int length = (int) Math.min(piece.length, size - done);
            if (done > 0) {
                ByteStreams.readFully(in, piece, 0, length);
            }
            crc.update(piece, 0, length);
            if (file != null) {
                file.append(piece, length);
            }
        }
        ByteStreams.readFully(in, piece, 0, checksumLength);
        if (checksumLength > 0) {
            checkSum(head, piece, 0);
        }
        return file == null
                ? head
                : new Event(
                        head.type(),
                        head.millis(),
                        head.start(),
                        head.end(),
                        head.body(),
                        head.length(),
                        file.from(0, size));
    }

    private void verify(Event event) {
        crc.reset();
        crc.update(header);
        crc.update(event.body(), 0, event.length());
        checkSum(event, event.body(), event.length());
    }

    private void checkSum(Event event, byte[] bytes, int at) {
        if (crc.getValue() != Bytes.littleEndian(bytes, at, checksumLength)) {
            throw event.unreadable("its checksum is wrong");
        }
    }
}
