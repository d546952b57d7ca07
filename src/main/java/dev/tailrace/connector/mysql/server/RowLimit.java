package dev.tailrace.connector.mysql.server;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.NativeSession;
import com.mysql.cj.protocol.MessageReader;
import com.mysql.cj.protocol.a.NativeConstants;
import com.mysql.cj.protocol.a.NativePacketHeader;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Keeps a row that would fill the heap from being read. The driver would put its packets together, however many. */
public final class RowLimit implements MessageReader<NativePacketHeader, NativePacketPayload> {
    /** On its way through the job a row is held several times. */
    private static final int SHARES_OF_THE_HEAP = 10;

    /** For the values that are read of a row, or of both sides of an update. */
    public static final long BYTES = Math.min(Runtime.getRuntime().maxMemory() / SHARES_OF_THE_HEAP, 1 << 30);

    /** Breaks the connection in place of such a row. */
    private static final class Exceeded extends IOException {
        private static final long serialVersionUID = 1L;
    }

    private final MessageReader<NativePacketHeader, NativePacketPayload> packets;
    private long earlierBytes;

    private RowLimit(MessageReader<NativePacketHeader, NativePacketPayload> packets) {
        this.packets = packets;
    }

    static void putOn(Connection connection) throws SQLException {
        NativeProtocol protocol =
                ((NativeSession) connection.unwrap(MysqlConnection.class).getSession()).getProtocol();
        protocol.applyPacketDecorators(
                protocol.getPacketSender().undecorateAll(),
                new RowLimit(protocol.getPacketReader().undecorateAll()));
    }

    public static boolean caused(Throwable failure) {
        return Causes.find(failure, Exceeded.class).isPresent();
    }

    /** The stop at a row or a change, which the text names with its key. */
    public static ProblemException refusal(String what) {
        return ErrorCode.MESSAGE_TOO_LARGE.needingRepair(
                "%s has more than %d MiB, a tenth of this process's heap".formatted(what, BYTES >> 20),
                repair -> "shorten the row and " + repair
                        + "; or leave its large columns out of a script; or give the service more memory, which helps a topic only up to 30 MiB a message");
    }

    @Override
    public NativePacketHeader readHeader() throws IOException {
        return packets.readHeader();
    }

    @Override
    public NativePacketHeader probeHeader() throws IOException {
        return packets.probeHeader();
    }

    @Override
    public NativePacketPayload readMessage(Optional<NativePacketPayload> reuse, NativePacketHeader header)
            throws IOException {
        long bytes = earlierBytes + header.getMessageSize();
        if (bytes > BYTES) {
            throw new Exceeded();
        }
        earlierBytes = header.getMessageSize() == NativeConstants.MAX_PACKET_SIZE ? bytes : 0;
        return packets.readMessage(reuse, header);
    }

    @Override
    public NativePacketPayload probeMessage(Optional<NativePacketPayload> reuse, NativePacketHeader header)
            throws IOException {
        return packets.probeMessage(reuse, header);
    }

    @Override
    public byte getMessageSequence() {
        return packets.getMessageSequence();
    }

    @Override
    public void resetMessageSequence() {
        packets.resetMessageSequence();
    }

    @Override
    public MessageReader<NativePacketHeader, NativePacketPayload> undecorateAll() {
        return packets;
    }
}
