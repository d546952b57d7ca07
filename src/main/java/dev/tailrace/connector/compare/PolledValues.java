package dev.tailrace.connector.compare;

import com.google.common.io.ByteSource;
import com.google.common.io.ByteStreams;
import dev.tailrace.connector.io.ScratchFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the values of one poll, beyond a few megabytes in a file. Kafka bounds a poll by its compressed size, and large
 * rows can be a thousand times that.
 */
final class PolledValues implements Deserializer<PolledValues.Value> {
    private static final int MOST_BYTES_IN_MEMORY = 8 << 20;

    /** It lasts until {@link #close}. */
    interface Value {
        byte[] read();
    }

    private final Path directory;
    private long bytes;
    private @Nullable ScratchFile overflow;
    private long overflowBytes;

    PolledValues(Path directory) {
        this.directory = directory;
    }

    @Override
    public Value deserialize(String topic, byte[] value) {
        bytes += value.length;
        if (bytes <= MOST_BYTES_IN_MEMORY) {
            return () -> value;
        }
        overflow = overflow == null ? new ScratchFile(directory) : overflow;
        overflow.append(value, value.length);
        ByteSource kept = overflow.from(overflowBytes, value.length);
        overflowBytes += value.length;
        int length = value.length;
        return () -> read(kept, length);
    }

    /** Makes room for the next poll. */
    @Override
    public void close() {
        if (overflow != null) {
            overflow.close();
        }
        overflow = null;
        overflowBytes = 0;
        bytes = 0;
    }

    private static byte[] read(ByteSource kept, int length) {
        try (InputStream in = kept.openStream()) {
            byte[] value = new byte[length];
            ByteStreams.readFully(in, value);
            return value;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
