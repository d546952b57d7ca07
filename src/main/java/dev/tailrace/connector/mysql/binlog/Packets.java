package dev.tailrace.connector.mysql.binlog;

import static com.google.common.base.Preconditions.checkState;

import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.google.common.io.ByteStreams;
import dev.tailrace.connector.mysql.value.Bytes;
import java.io.IOException;
import java.io.InputStream;

/**
 * The events that a server sends, as a stream, with the packets around them taken off. The stock client would first put
 * the packets of a large event together in memory.
 */
final class Packets extends InputStream {
    private static final int LARGEST = 0xFF_FFFF;
    private static final int END = 0xFE;
    private static final int ERROR = 0xFF;

    private final InputStream in;
    private final byte[] header = new byte[4];
    private int left;
    private boolean continued;

    /** The stream stands between two events. */
    Packets(InputStream in) {
        this.in = in;
    }

    /** Moves to the next event, once the last has been read. False if the server has no more. */
    boolean next() throws IOException {
        // An event that fills its last packet is followed by an empty one.
        if (continued && left == 0) {
            readHeader();
        }
        checkState(left == 0, "the binlog's packet is longer than its event");
        readHeader();
        int marker = read();
        if (marker == ERROR) {
            ErrorPacket error = new ErrorPacket(readNBytes(left));
            throw new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
        }
        return marker != END;
    }

    @Override
    public int read() throws IOException {
        return read(header, 0, 1) < 0 ? -1 : header[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (left == 0 && continued) {
            readHeader();
        }
        if (left == 0) {
            return length == 0 ? 0 : -1;
        }
        int count = Math.min(length, left);
        ByteStreams.readFully(in, into, offset, count);
        left -= count;
        return count;
    }

    private void readHeader() throws IOException {
        ByteStreams.readFully(in, header);
        left = (int) Bytes.littleEndian(header, 0, 3);
        continued = left == LARGEST;
    }
}
