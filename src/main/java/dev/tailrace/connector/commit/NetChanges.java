package dev.tailrace.connector.commit;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The newest change of each key since the last checkpoint. What does not fit in memory goes to the batch's file. The rows lie in
 * one array, because as objects they would live just long enough to keep the collector busy.
 */
final class NetChanges implements AutoCloseable {
    /** What a target needs for a row once it reads the group. */
    private static final int BYTES_AROUND_A_ROW = 300;

    private final BatchTarget target;
    private final Path directory;
    private final RowDataSerializer serializer;
    private final RowDataSerializer keySerializer;
    private final ProjectedRowData keyColumns;

    /** In the order of their arrival, since a target may take two keys for one. Each change is a key and a row. */
    private DataOutputSerializer changes = new DataOutputSerializer(1024);

    /** Where the key of each change starts, where its row does, and where the last ends. */
    private int[] bounds = new int[64];

    private int count;

    private final BitSet replaced = new BitSet();

    /** Open addressing. Zero if free; else the key's hash, above the number of its newest change plus one. */
    private long[] newest = new long[64];

    private int keys;
    private @Nullable Batch open;

    NetChanges(BatchTarget target, Path directory) {
        int[] key = Ints.toArray(target.key());
        this.target = target;
        this.directory = directory;
        this.serializer = new RowDataSerializer(target.type());
        this.keySerializer = new RowDataSerializer((RowType) Projection.of(key).project(target.type()));
        this.keyColumns = ProjectedRowData.from(key);
    }

    void add(RowData change) throws IOException {
        int number = count++;
        bounds = Ints.ensureCapacity(bounds, 2 * count + 1, 2 * count);
        BinaryRowData key = keySerializer.toBinaryRow(keyColumns.replaceRow(change));
        key.setRowKind(RowKind.INSERT);
        bounds[2 * number + 1] = append(key);
        bounds[2 * number + 2] = append(serializer.toBinaryRow(change));
        if (target.key().isEmpty() || isFirstOfItsKey(number, key.hashCode())) {
            keys++;
        }
        // The array may be twice as long as what it holds.
        if (2L * changes.length() + (long) keys * BYTES_AROUND_A_ROW > (long) target.groupMebibytes() << 20) {
            spill();
        }
    }

    /** Empty if nothing has changed. */
    Optional<Batch> seal(long checkpointId) throws IOException {
        spill();
        changes = new DataOutputSerializer(1024);
        Batch batch = open;
        open = null;
        if (batch != null) {
            batch.seal(checkpointId);
        }
        return Optional.ofNullable(batch);
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.close();
        }
    }

    /** Returns where it ends. */
    private int append(BinaryRowData row) throws IOException {
        BinarySegmentUtils.copyToView(row.getSegments(), row.getOffset(), row.getSizeInBytes(), changes);
        return changes.length();
    }

    private boolean isFirstOfItsKey(int number, int hash) {
        if (2 * keys > newest.length) {
            long[] old = newest;
            newest = new long[2 * old.length];
            Arrays.stream(old).filter(entry -> entry != 0).forEach(entry -> newest[slotOf(entry)] = entry);
        }
        long entry = (long) hash << Integer.SIZE | (number + 1);
        int slot = slotOf(entry);
        long earlier = newest[slot];
        newest[slot] = entry;
        if (earlier != 0) {
            replaced.set((int) earlier - 1);
        }
        return earlier == 0;
    }

    private int slotOf(long entry) {
        int slot = (int) (entry >>> Integer.SIZE) & (newest.length - 1);
        while (newest[slot] != 0 && !haveOneKey(newest[slot], entry)) {
            slot = (slot + 1) & (newest.length - 1);
        }
        return slot;
    }

    private boolean haveOneKey(long entry, long other) {
        byte[] bytes = changes.getSharedBuffer();
        int first = 2 * ((int) entry - 1);
        int second = 2 * ((int) other - 1);
        return entry >>> Integer.SIZE == other >>> Integer.SIZE
                && Arrays.equals(bytes, bounds[first], bounds[first + 1], bytes, bounds[second], bounds[second + 1]);
    }

    private void spill() throws IOException {
        if (keys == 0) {
            return;
        }
        open = open == null ? new Batch(directory, target.type().getFieldCount()) : open;
        open.beginGroup(keys);
        for (int number = replaced.nextClearBit(0); number < count; number = replaced.nextClearBit(number + 1)) {
            int start = bounds[2 * number + 1];
            open.add(changes.getSharedBuffer(), start, bounds[2 * number + 2] - start);
        }
        changes.clear();
        count = 0;
        replaced.clear();
        Arrays.fill(newest, 0);
        keys = 0;
    }
}
