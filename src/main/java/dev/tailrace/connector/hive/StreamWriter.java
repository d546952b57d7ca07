package dev.tailrace.connector.hive;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.tailrace.connector.commit.SinkState;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.connector.file.table.stream.PartitionCommitPredicate;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Appends a stream to a Hive table, exactly once, and commits each partition when its trigger says so. */
final class StreamWriter extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    /** A partition with files that it has not been committed for: since when, and the first checkpoint that has some. */
    private record Waiting(String partition, long since, long checkpointId) {}

    private record Running(
            SinkState state,
            StreamedFiles files,
            PartitionCommits commits,
            PartitionCommitPredicate trigger,
            ListState<String> savedWaiting,
            List<Waiting> waiting,
            NavigableMap<Long, Long> watermarks) {}

    private final HiveTable table;
    private final String label;
    private final RunOptionsSlot run;
    private final boolean hasWatermarks;
    private long watermark = Long.MIN_VALUE;
    private boolean ended;
    private transient @Nullable Running running;

    StreamWriter(HiveTable table, PlanContext plan) {
        this.table = table;
        this.label = plan.label();
        this.run = plan.job().run();
        this.hasWatermarks = plan.input().hasWatermarks();
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        SinkState state = new SinkState(context.getOperatorStateStore(), label);
        ListState<String> saved =
                context.getOperatorStateStore().getListState(new ListStateDescriptor<>("waiting", String.class));
        // With no watermark, partition time would never pass.
        PartitionCommitPredicate trigger = hasWatermarks
                        && !table.partitionKeys().isEmpty()
                ? PartitionCommitPredicate.create(table.settings(), getUserCodeClassloader(), table.partitionKeys())
                : PartitionCommitPredicate.createProcTimeCommitPredicate(table.settings());
        running = new Running(
                state,
                new StreamedFiles(table, state, run.get()),
                new PartitionCommits(table),
                trigger,
                saved,
                Streams.stream(saved.get())
                        .map(json -> StateJson.read(json, Waiting.class))
                        .collect(Collectors.toCollection(ArrayList::new)),
                new TreeMap<>());
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        requireNonNull(running).files().write(element.getValue());
        output.collect(element);
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        super.processWatermark(mark);
        watermark = mark.getTimestamp();
    }

    @Override
    public void finish() {
        ended = true;
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        Running now = requireNonNull(running);
        for (String partition : now.files().seal(context.getCheckpointId())) {
            now.waiting().add(new Waiting(partition, System.currentTimeMillis(), context.getCheckpointId()));
        }
        now.watermarks().put(context.getCheckpointId(), watermark);
        now.savedWaiting().update(now.waiting().stream().map(StateJson::write).toList());
        now.state().save();
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        Running now = requireNonNull(running);
        now.files().publish(checkpointId);

        long reached = now.watermarks().getOrDefault(checkpointId, Long.MIN_VALUE);
        now.watermarks().headMap(checkpointId, true).clear();
        Set<String> seen = new HashSet<>();
        now.waiting().removeIf(entry -> entry.checkpointId() <= checkpointId && !seen.add(entry.partition()));
        List<Waiting> due = now.waiting().stream()
                .filter(entry ->
                        entry.checkpointId() <= checkpointId && (ended || isDue(now.trigger(), entry, reached)))
                .toList();
        now.commits().commit(due.stream().map(Waiting::partition).toList());
        now.waiting().removeAll(due);
    }

    @Override
    public void close() throws IOException {
        if (running != null) {
            running.files().close();
        }
    }

    private boolean isDue(PartitionCommitPredicate trigger, Waiting entry, long reached) {
        try {
            // The trigger wants the delay to be over, which for none it is not within the same millisecond.
            return trigger.isPartitionCommittable(PartitionCommitPredicate.createPredicateContext(
                    entry.partition(), entry.since(), System.currentTimeMillis() + 1, reached));
        } catch (DateTimeException e) {
            throw ErrorCode.QUERY_FAILED.failure(
                    "no time can be read from the partition %s of %s".formatted(entry.partition(), table),
                    "correct 'partition.time-extractor.timestamp-pattern' or '.timestamp-formatter'");
        }
    }
}
