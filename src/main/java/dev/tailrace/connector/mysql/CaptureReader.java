package dev.tailrace.connector.mysql;

import com.google.common.collect.Maps;
import dev.tailrace.connector.io.TemporaryFiles;
import dev.tailrace.connector.table.RunOptions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.events.BinlogSplitAssignedEvent;
import org.apache.flink.cdc.connectors.mysql.source.events.FinishedSnapshotSplitsAckEvent;
import org.apache.flink.cdc.connectors.mysql.source.events.FinishedSnapshotSplitsReportEvent;
import org.apache.flink.cdc.connectors.mysql.source.events.FinishedSnapshotSplitsRequestEvent;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The reader's side of Flink CDC's protocol: ask for a split, read it, and report a chunk until it is acknowledged. */
final class CaptureReader implements SourceReader<RowData, MySqlSplit> {
    /** For {@link CaptureWatermarks}. It is too early to mean anything else. */
    private static final Watermark SNAPSHOT_IS_OVER = new Watermark(Long.MIN_VALUE + 1);

    private final SourceReaderContext context;
    private final ReaderResources resources;
    private final @Nullable String repairId;
    private final Deque<MySqlSplit> waiting = new ArrayDeque<>();
    private final Map<String, MySqlSnapshotSplit> unacknowledged = new HashMap<>();
    private CompletableFuture<Void> splitArrived = new CompletableFuture<>();
    private @Nullable SplitRun current;
    private boolean noMoreSplits;

    CaptureReader(CaptureSpec spec, RunOptions options, int snapshotReaders, SourceReaderContext context) {
        this.repairId = options.repairId();
        this.context = context;
        this.resources = new ReaderResources(
                spec,
                context.metricGroup(),
                TemporaryFiles.directory(context.getConfiguration()),
                options.rowsPerSecond(),
                snapshotReaders);
    }

    @Override
    public void start() {
        if (repairId != null) {
            // What was restored is the position that the repair replaces.
            waiting.clear();
            unacknowledged.clear();
            if (context.getIndexOfSubtask() > 0) {
                noMoreSplits = resources.spec().startup().isSnapshotOnly();
                return;
            }
            resources.reconcile(true, new Repair(repairId, resources.reporter()));
        }
        reportAndAsk();
    }

    @Override
    public void addSplits(List<MySqlSplit> splits) {
        for (MySqlSplit split : splits) {
            if (split.isSnapshotSplit() && split.asSnapshotSplit().isSnapshotReadFinished()) {
                unacknowledged.put(split.splitId(), split.asSnapshotSplit());
            } else {
                waiting.add(split);
            }
        }
        splitArrived.complete(null);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) {
        SplitRun run = current == null ? begin(output) : current;
        if (run == null) {
            splitArrived = new CompletableFuture<>();
            return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        InputStatus status = run.step(output);

        if (status != InputStatus.END_OF_INPUT) {
            return status;
        }
        MySqlSplit done = run.state(Long.MAX_VALUE);
        run.close();
        current = null;
        if (done.isSnapshotSplit()) {
            unacknowledged.put(done.splitId(), done.asSnapshotSplit());
        }
        reportAndAsk();
        return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return current == null ? splitArrived : current.available();
    }

    @Override
    public List<MySqlSplit> snapshotState(long checkpointId) {
        List<MySqlSplit> splits = new ArrayList<>(unacknowledged.values());
        splits.addAll(waiting);
        if (current != null) {
            splits.add(current.state(checkpointId));
        }
        return splits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        if (current != null) {
            current.checkpointCompleted(checkpointId);
        }
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof FinishedSnapshotSplitsAckEvent acknowledged) {
            acknowledged.getFinishedSplits().forEach(unacknowledged::remove);
        } else if (event instanceof FinishedSnapshotSplitsRequestEvent) {
            report();
        }
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        splitArrived.complete(null);
    }

    @Override
    public void close() {
        try (resources) {
            if (current != null) {
                current.close();
            }
        }
    }

    private @Nullable SplitRun begin(ReaderOutput<RowData> output) {
        MySqlSplit split = waiting.poll();
        if (split == null) {
            return null;
        }
        if (split.isSnapshotSplit()) {
            current = new ChunkRun(resources, split.asSnapshotSplit());
        } else {
            context.sendSourceEventToCoordinator(new BinlogSplitAssignedEvent());
            output.emitWatermark(SNAPSHOT_IS_OVER);
            current = new BinlogRun(resources, split.asBinlogSplit());
        }
        return current;
    }

    private void reportAndAsk() {
        report();
        if (waiting.isEmpty()) {
            context.sendSplitRequest();
        }
    }

    private void report() {
        if (!unacknowledged.isEmpty()) {
            context.sendSourceEventToCoordinator(new FinishedSnapshotSplitsReportEvent(
                    new HashMap<>(Maps.transformValues(unacknowledged, MySqlSnapshotSplit::getHighWatermark))));
        }
    }
}
