package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.io.ByteSource;
import dev.tailrace.connector.io.ScratchFile;
import dev.tailrace.connector.io.TemporaryFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A transaction's events, held until the log says whether they count. A large one overflows into a file. */
final class Spool implements AutoCloseable {
    private static final int MOST_BYTES_IN_MEMORY = 4 << 20;
    private static final int BYTES_AROUND_AN_EVENT = 80;

    private final Path directory;
    private final List<Event> inMemory = new ArrayList<>();
    private RangeSet<Long> undone = ImmutableRangeSet.of();
    private @Nullable FileChannel file;
    private @Nullable DataOutputStream overflow;
    private @Nullable ScratchFile largeBodies;
    private long bytes;
    private long count;

    Spool(Path directory) {
        this.directory = directory;
    }

    void add(Event event) {
        count++;
        bytes += event.length() + BYTES_AROUND_AN_EVENT;
        if (overflow == null && event.onDisk() == null && bytes <= MOST_BYTES_IN_MEMORY) {
            inMemory.add(event.copy());
            return;
        }
        try {
            if (overflow == null) {
                file = TemporaryFiles.open(directory);
                overflow = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
            }
            overflow.writeUTF(event.type().name());
            overflow.writeLong(event.start());
            overflow.writeInt(event.length());
            overflow.write(event.body(), 0, event.length());
            overflow.writeLong(event.onDisk() == null ? 0 : keep(event.onDisk()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns its size. */
    private long keep(ByteSource body) throws IOException {
        largeBodies = largeBodies == null ? new ScratchFile(directory) : largeBodies;
        largeBodies.append(body);
        return body.size();
    }

    long mark() {
        return count;
    }

    void rollBackTo(long mark) {
        undone = TreeRangeSet.create(undone);
        undone.add(Range.closedOpen(mark, count));
    }

    /** Hands over what was not rolled back. The events may be kept, but for the bodies of large ones. */
    void forEach(Consumer<Event> each) {
        long index = 0;
        for (Event event : inMemory) {
            pass(index++, event, each);
        }
        if (overflow == null || file == null) {
            return;
        }
        try {
            overflow.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0)), 1 << 16));
            long largeAt = 0;
            while (index < count) {
                EventType type = EventType.valueOf(in.readUTF());
                long start = in.readLong();
                byte[] body = new byte[in.readInt()];
                in.readFully(body);
                long largeSize = in.readLong();
                ByteSource onDisk =
                        largeSize == 0 ? null : requireNonNull(largeBodies).from(largeAt, largeSize);
                largeAt += largeSize;
                pass(index++, new Event(type, 0, start, start, body, body.length, onDisk), each);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void pass(long index, Event event, Consumer<Event> each) {
        if (undone.isEmpty() || !undone.contains(index)) {
            each.accept(event);
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(file);
        if (largeBodies != null) {
            largeBodies.close();
        }
    }
}
