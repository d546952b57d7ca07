package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.TemporaryFiles;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the net change of each key, and writes it once its checkpoint is complete. The checkpoint holds the changes, so
 * after a crash they are written again, and MySQL never shows anything that a restart could take back.
 */
final class CheckpointedWrites extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;
    private static final int MOST_BYTES_IN_MEMORY = 16 << 20;
    private static final int BYTES_AROUND_A_ROW = 300;

    private final Target target;
    private transient @Nullable Running running;

    CheckpointedWrites(Target target) {
        this.target = target;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        ListState<String> id =
                context.getOperatorStateStore().getListState(new ListStateDescriptor<>("id", String.class));
        if (!context.isRestored()) {
            id.add(UUID.randomUUID().toString());
        }
        Running started = new Running(
                TemporaryFiles.directory(
                        getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration()),
                requireNonNull(Iterables.getOnlyElement(id.get())));
        running = started;
        for (StatePartitionStreamProvider partition : context.getRawOperatorStateInputs()) {
            started.sealed.add(Batch.restore(new DataInputStream(partition.getStream()), started.directory));
        }
        started.sealed.sort(Comparator.comparingLong(Batch::checkpointId));
        if (context.isRestored()) {
            started.writer.replay(
                    started.sealed, context.getRestoredCheckpointId().orElseThrow());
            IOUtils.closeAll(started.sealed);
            started.sealed.clear();
        }
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        requireNonNull(running).add(element.getValue());
        output.collect(element);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        for (Batch batch : requireNonNull(running).seal(context.getCheckpointId())) {
            OperatorStateCheckpointOutputStream state = context.getRawOperatorStateOutput();
            state.startNewPartition();
            batch.save(new DataOutputStream(state));
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        Running state = requireNonNull(running);
        List<Batch> due = state.sealed.stream()
                .filter(batch -> batch.checkpointId() <= checkpointId)
                .toList();
        if (!due.isEmpty()) {
            state.writer.write(due);
            state.sealed.removeAll(due);
            IOUtils.closeAll(due);
        }
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            IOUtils.closeAll(running.sealed);
            IOUtils.closeAll(running.writer, running.open);
        }
    }

    private final class Running {
        final Path directory;
        final List<Batch> sealed = new ArrayList<>();
        final BatchWriter writer;
        final RowDataSerializer rows = new RowDataSerializer(target.type());
        final RowDataSerializer keys = new RowDataSerializer(
                (RowType) Projection.of(Ints.toArray(target.key())).project(target.type()));
        final ProjectedRowData keyColumns = ProjectedRowData.from(Ints.toArray(target.key()));
        final Map<Object, BinaryRowData> newest = new LinkedHashMap<>();

        @Nullable
        Batch open;

        long bytes;

        Running(Path directory, String id) {
            this.directory = directory;
            this.writer = new BatchWriter(target, id, getMetricGroup());
        }

        void add(RowData change) throws IOException {
            BinaryRowData row = rows.toBinaryRow(change).copy();
            BinaryRowData replaced = newest.put(keyOf(row), row);
            bytes += row.getSizeInBytes() + (replaced == null ? BYTES_AROUND_A_ROW : -replaced.getSizeInBytes());
            if (bytes > MOST_BYTES_IN_MEMORY) {
                spill();
            }
        }

        List<Batch> seal(long checkpointId) throws IOException {
            spill();
            if (open != null) {
                open.seal(checkpointId);
                sealed.add(open);
                open = null;
            }
            return sealed;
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
                open = open == null ? new Batch(directory) : open;
                open.add(
                        newest.values(),
                        new BinaryRowDataSerializer(target.type().getFieldCount()));
                newest.clear();
                bytes = 0;
            }
        }
    }
}
