package dev.tailrace.connector.commit;

import com.google.common.io.ByteStreams;
import dev.tailrace.connector.io.TemporaryFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.function.ThrowingConsumer;

/** The changes between two checkpoints, in a file, as groups in each of which a key appears once. */
public final class Batch implements AutoCloseable {
    private static final int SHARED_BYTES = 4096;

    private final FileChannel file;
    private final DataOutputViewStreamWrapper out;
    private final int columns;
    private long checkpointId;

    Batch(Path directory, int columns) throws IOException {
        file = TemporaryFiles.open(directory);
        out = new DataOutputViewStreamWrapper(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
        this.columns = columns;
    }

    static Batch restore(DataInputStream in, Path directory, int columns) throws IOException {
        Batch batch = new Batch(directory, columns);
        batch.checkpointId = in.readLong();
        ByteStreams.copy(ByteStreams.limit(in, in.readLong()), batch.out);
        batch.out.flush();
        return batch;
    }

    public long checkpointId() {
        return checkpointId;
    }

    public <E extends Exception> void forEachGroup(ThrowingConsumer<List<RowData>, E> reader) throws IOException, E {
        DataInputViewStreamWrapper in = new DataInputViewStreamWrapper(content());
        for (int size = in.readInt(); size > 0; size = in.readInt()) {
            reader.accept(readGroup(in, size));
        }
    }

    /** Neighbours share an array, which leaves the collector a quarter of the objects. */
    private List<RowData> readGroup(DataInputViewStreamWrapper in, int size) throws IOException {
        List<RowData> group = new ArrayList<>(size);
        MemorySegment[] shared = {MemorySegmentFactory.allocateUnpooledSegment(0)};
        for (int offset = 0; group.size() < size; ) {
            int length = in.readInt();
            if (offset + length > shared[0].size()) {
                shared = new MemorySegment[] {
                    MemorySegmentFactory.allocateUnpooledSegment(Math.max(length, SHARED_BYTES))
                };
                offset = 0;
            }
            shared[0].put(in, offset, length);
            BinaryRowData row = new BinaryRowData(columns);
            row.pointTo(shared, offset, length);
            group.add(row);
            offset += length;
        }
        return group;
    }

    void beginGroup(int size) throws IOException {
        out.writeInt(size);
    }

    /** Takes the bytes of a {@link BinaryRowData}. */
    void add(byte[] bytes, int offset, int length) throws IOException {
        out.writeInt(length);
        out.write(bytes, offset, length);
    }

    void seal(long forCheckpoint) throws IOException {
        out.writeInt(0);
        out.flush();
        checkpointId = forCheckpoint;
    }

    void save(DataOutputStream state) throws IOException {
        state.writeLong(checkpointId);
        state.writeLong(file.size());
        content().transferTo(state);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private InputStream content() throws IOException {
        return new BufferedInputStream(Channels.newInputStream(file.position(0)), 1 << 16);
    }
}
