package dev.tailrace.connector.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.RateLimiter;
import dev.tailrace.connector.io.TemporaryFiles;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.connector.table.SingleOperatorSink;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the net change of each key, and writes it once its checkpoint is complete. The checkpoint holds the changes, so
 * after a crash they are written again, and the target never shows anything that a restart could take back.
 */
public final class CheckpointedWrites extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private static final Duration BETWEEN_IDLE_CHECKS = Duration.ofSeconds(2);

    private record Running(
            SinkState state,
            NetChanges changes,
            List<Batch> sealed,
            BatchTarget.Writer writer,
            BackgroundWrite background,
            Optional<RateLimiter> limit,
            Stopwatch unchecked) {}

    private final BatchTarget target;
    private final String label;
    private final int ordinal;
    private final RunOptionsSlot run;
    private transient @Nullable Running running;

    /** Whether the task may end with the next checkpoint, and must then have written it. */
    private transient boolean ending;

    private CheckpointedWrites(BatchTarget target, PlanContext plan) {
        this.target = target;
        this.label = plan.label();
        this.ordinal = plan.ordinal();
        this.run = plan.job().run();
    }

    /** One writer, so that a checkpoint is one transaction. */
    public static SingleOperatorSink into(BatchTarget target, PlanContext plan) {
        return new SingleOperatorSink("Write at checkpoints", new CheckpointedWrites(target, plan));
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        Path directory = TemporaryFiles.directory(
                getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration());
        SinkState state = new SinkState(
                context.getOperatorStateStore(),
                isBatchJob() ? UUID.randomUUID().toString() : label);
        Running started = new Running(
                state,
                new NetChanges(target, directory),
                new ArrayList<>(),
                target.open(new BatchTarget.Sink(state, run.get(), ordinal, getMetricGroup(), directory)),
                new BackgroundWrite(getContainingTask().getEnvironment()::failExternally),
                Optional.of(target.rowsPerSecond())
                        .filter(rate -> rate > 0)
                        .map(rate -> RateLimiter.create((double) rate)),
                Stopwatch.createStarted());
        running = started;
        for (StatePartitionStreamProvider partition : context.getRawOperatorStateInputs()) {
            started.sealed()
                    .add(Batch.restore(
                            new DataInputStream(partition.getStream()),
                            directory,
                            target.type().getFieldCount()));
        }
        started.sealed().sort(Comparator.comparingLong(Batch::checkpointId));
        started.writer().resume(started.sealed(), state.progress());
        forget(List.copyOf(started.sealed()));
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        Running now = requireNonNull(running);
        now.limit().ifPresent(RateLimiter::acquire);
        now.changes().add(element.getValue());
        output.collect(element);
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
            throws Exception {
        requireNonNull(running).background().await();
        ending |= options.getCheckpointType() instanceof SavepointType savepoint && savepoint.isSynchronous();
        return super.snapshotState(checkpointId, timestamp, options, streams);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        Running now = seal(context.getCheckpointId());
        now.state().save();
        for (Batch batch : now.sealed()) {
            OperatorStateCheckpointOutputStream state = context.getRawOperatorStateOutput();
            state.startNewPartition();
            batch.save(new DataOutputStream(state));
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        BackgroundWrite background = requireNonNull(running).background();
        background.start(() -> writeUpTo(checkpointId));
        if (ending) {
            background.await();
        }
    }

    @Override
    public void finish() throws Exception {
        ending = true;
        if (isBatchJob()) {
            Running now = seal(1);
            now.writer().write(now.sealed());
            now.writer().finish();
        }
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            running.background().close();
            IOUtils.closeAll(running.sealed());
            IOUtils.closeAll(running.writer(), running.changes());
        }
    }

    private void writeUpTo(long checkpointId) throws Exception {
        Running now = requireNonNull(running);
        List<Batch> due = now.sealed().stream()
                .filter(batch -> batch.checkpointId() <= checkpointId)
                .toList();
        now.writer().write(due);
        forget(due);
        if (due.isEmpty() && now.unchecked().elapsed().compareTo(BETWEEN_IDLE_CHECKS) > 0) {
            now.writer().check();
            now.unchecked().reset().start();
        }
    }

    private boolean isBatchJob() {
        return getRuntimeContext().getJobType() == JobType.BATCH;
    }

    private Running seal(long checkpointId) throws IOException {
        Running now = requireNonNull(running);
        now.changes().seal(checkpointId).ifPresent(batch -> {
            now.sealed().add(batch);
            now.state().sealed(checkpointId);
        });
        return now;
    }

    private void forget(List<Batch> written) throws IOException {
        Running now = requireNonNull(running);
        for (Batch batch : written) {
            now.state().written(batch.checkpointId());
            now.sealed().remove(batch);
            batch.close();
        }
    }
}
