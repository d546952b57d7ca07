package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Points at one record in a block: the lengths of its key and value, when it was written, its key, and its value. A record
 * with no value says that the key was removed. It is valid until the block is used for something else.
 */
final class LogRecord {
    /** The time of a record that does not expire. */
    static final long NEVER = 0;

    private final Input in = new Input();
    private int start;
    private int keyStart;
    private int valueStart;
    private int end;
    private boolean removal;
    private long writtenAt;

    static void write(Output out, StoreKey key, byte @Nullable [] value, long now) {
        out.writeVarInt(key.bytes().length, true);
        out.writeVarInt(value == null ? 0 : value.length + 1, true);
        out.writeVarLong(now, true);
        out.writeBytes(key.bytes());
        if (value != null) {
            out.writeBytes(value);
        }
    }

    LogRecord at(byte[] block, int offset) {
        in.setBuffer(block, offset, block.length - offset);
        int keyLength = in.readVarInt(true);
        int valueCode = in.readVarInt(true);
        writtenAt = in.readVarLong(true);
        removal = valueCode == 0;
        start = offset;
        keyStart = in.position();
        valueStart = keyStart + keyLength;
        end = removal ? valueStart : valueStart + valueCode - 1;
        return this;
    }

    byte[] block() {
        return in.getBuffer();
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    int length() {
        return end - start;
    }

    /** What it adds to the log's live data. */
    int liveBytes() {
        return removal ? 0 : length();
    }

    boolean isRemoval() {
        return removal;
    }

    boolean wasWrittenBefore(long time) {
        return writtenAt != NEVER && writtenAt < time;
    }

    boolean hasKey(byte[] key) {
        return Arrays.equals(block(), keyStart, valueStart, key, 0, key.length);
    }

    int hash() {
        return StoreKey.hash(block(), keyStart, valueStart - keyStart);
    }

    byte[] key() {
        return Arrays.copyOfRange(block(), keyStart, valueStart);
    }

    byte[] value() {
        return Arrays.copyOfRange(block(), valueStart, end);
    }

    boolean equalsInEveryByte(LogRecord other) {
        return Arrays.equals(block(), start, end, other.block(), other.start, other.end);
    }
}
