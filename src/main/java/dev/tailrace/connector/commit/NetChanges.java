package dev.tailrace.connector.commit;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The newest change of each key since the last checkpoint. What does not fit in memory goes to the batch's file. */
final class NetChanges implements AutoCloseable {
    private static final int BYTES_AROUND_A_ROW = 300;

    private final BatchTarget target;
    private final Path directory;
    private final RowDataSerializer rows;
    private final RowDataSerializer keys;
    private final ProjectedRowData keyColumns;

    /** In the order of their last changes, since a target may take two keys for one. */
    private final Map<Object, BinaryRowData> newest = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable Batch open;
    private long bytes;

    NetChanges(BatchTarget target, Path directory) {
        int[] key = Ints.toArray(target.key());
        this.target = target;
        this.directory = directory;
        this.rows = new RowDataSerializer(target.type());
        this.keys = new RowDataSerializer((RowType) Projection.of(key).project(target.type()));
        this.keyColumns = ProjectedRowData.from(key);
    }

    void add(RowData change) throws IOException {
        BinaryRowData row = rows.toBinaryRow(change).copy();
        BinaryRowData replaced = newest.put(keyOf(row), row);
        bytes += row.getSizeInBytes() + (replaced == null ? BYTES_AROUND_A_ROW : -replaced.getSizeInBytes());
        if (bytes > (long) target.groupMebibytes() << 20) {
            spill();
        }
    }

    /** Empty if nothing has changed. */
    Optional<Batch> seal(long checkpointId) throws IOException {
        spill();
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

    private Object keyOf(RowData row) {
        if (target.key().isEmpty()) {
            return newest.size();
        }
        BinaryRowData key = keys.toBinaryRow(keyColumns.replaceRow(row)).copy();
        key.setRowKind(RowKind.INSERT);
        return key;
    }

    private void spill() throws IOException {
        if (!newest.isEmpty()) {
            open = open == null ? new Batch(directory, target.type().getFieldCount()) : open;
            open.add(newest.values());
            newest.clear();
            bytes = 0;
        }
    }
}
