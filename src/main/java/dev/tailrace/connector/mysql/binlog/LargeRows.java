package dev.tailrace.connector.mysql.binlog;

import com.google.common.io.ByteSource;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import dev.tailrace.connector.mysql.server.RowLimit;
import dev.tailrace.connector.mysql.value.Bytes;
import dev.tailrace.connector.mysql.value.LoggedValues;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a rows event that lies in a file small enough to hold, by emptying the long values that nobody reads. */
final class LargeRows {
    private final LoggedValues.Cell[] cells;
    private final BitSet wanted;

    LargeRows(LoggedValues.Cell[] cells, BitSet wanted) {
        this.cells = cells;
        this.wanted = wanted;
    }

    /** Empty if the wanted values alone are over the {@link RowLimit}. */
    Optional<Event> shrink(Event rows, int firstRowAt) {
        try {
            // Counted first, so that the body is allocated once.
            long size = copy(rows.content(), firstRowAt, null);
            if (size > RowLimit.BYTES) {
                return Optional.empty();
            }
            byte[] body = new byte[(int) size];
            copy(rows.content(), firstRowAt, body);
            return Optional.of(new Event(rows.type(), rows.millis(), rows.start(), rows.end(), body, body.length));
        } catch (IOException e) {
            throw rows.unreadable(e.toString());
        }
    }

    private long copy(ByteSource from, int firstRowAt, byte @Nullable [] body) throws IOException {
        try (CountingInputStream in = new CountingInputStream(from.openStream())) {
            byte[] nulls = new byte[(cells.length + 7) / 8];
            long at = pass(in, firstRowAt, body, 0);
            while (in.getCount() < from.size()) {
                ByteStreams.readFully(in, nulls);
                at = put(nulls, body, at);
                BitSet absent = BitSet.valueOf(nulls);
                for (int column = absent.nextClearBit(0);
                        column < cells.length;
                        column = absent.nextClearBit(column + 1)) {
                    at = copyValue(in, column, body, at);
                }
            }
            return at;
        }
    }

    private long copyValue(InputStream in, int column, byte @Nullable [] body, long at) throws IOException {
        byte[] prefix = new byte[cells[column].lengthBytes()];
        ByteStreams.readFully(in, prefix);
        long length = cells[column].fixedLength() + Bytes.littleEndian(prefix, 0, prefix.length);
        if (prefix.length == 0 || wanted.get(column)) {
            return pass(in, length, body, put(prefix, body, at));
        }
        in.skipNBytes(length);
        return at + prefix.length;
    }

    private static long put(byte[] bytes, byte @Nullable [] body, long at) {
        if (body != null) {
            System.arraycopy(bytes, 0, body, (int) at, bytes.length);
        }
        return at + bytes.length;
    }

    private static long pass(InputStream in, long length, byte @Nullable [] body, long at) throws IOException {
        if (body == null) {
            in.skipNBytes(length);
        } else {
            ByteStreams.readFully(in, body, (int) at, (int) length);
        }
        return at + length;
    }
}
