package dev.tailrace.connector.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.cdc.connectors.mysql.source.assigners.AssignerStatus;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.SnapshotPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.FinishedSnapshotSplitInfo;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSchemalessSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Hands Flink CDC's enumerator the table in ranges of its key, and then the binlog from the earliest watermark. */
public final class ChunkAssigner implements MySqlSplitAssigner {
    /**
     * How the table is to be read.
     *
     * @param bounded whether the job ends once the table is as it was at one moment
     */
    public record Task(MySqlServer server, TableName table, int pageRows, int parallelism, boolean bounded) {}

    private final Task task;
    private final Session session;
    private final Deque<MySqlSchemalessSnapshotSplit> remaining = new ArrayDeque<>();
    private final LinkedHashMap<String, MySqlSchemalessSnapshotSplit> assigned = new LinkedHashMap<>();
    private final Watermarks watermarks = new Watermarks();
    private TableName table;
    private volatile boolean binlogAssigned;
    private long estimatedRows;
    private long finishedInCheckpoint = Long.MAX_VALUE;
    private boolean safeToHandOver;
    private volatile double progress;

    public ChunkAssigner(Task task, @Nullable HybridPendingSplitsState restored, MetricGroup metrics) {
        this.task = task;
        this.session = new Session(task.server());
        this.table = task.table();
        if (restored != null) {
            SnapshotPendingSplitsState chunks = restored.getSnapshotPendingSplits();
            remaining.addAll(chunks.getRemainingSplits());
            assigned.putAll(chunks.getAssignedSplits());
            chunks.getSplitFinishedOffsets().forEach(watermarks::add);
            binlogAssigned = restored.isBinlogSplitAssigned();
        }
        CaptureReporter.showSnapshot(
                metrics,
                () -> CaptureReport.ofSnapshot(
                        progress, watermarks.earliestMillis(), progress == 1 && !binlogAssigned));
    }

    @Override
    public void open() {
        if (!binlogAssigned) {
            table = task.table().resolve(session);
            estimatedRows = Long.parseLong(session.value(
                    "SELECT COALESCE(TABLE_ROWS, 0) FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                    table.database(),
                    table.table()));
            if (remaining.isEmpty() && assigned.isEmpty()) {
                TableDefinition definition = TableDefinition.read(session, table);
                remaining.add(Splits.chunk(nextId(), KeyOrder.of(definition, definition.schema(table)), KeyRange.ALL));
            }
        }
        noteProgress();
    }

    @Override
    public Optional<MySqlSplit> getNext() {
        if (!remaining.isEmpty()) {
            MySqlSchemalessSnapshotSplit chunk = remaining.remove();
            assigned.put(chunk.splitId(), chunk);
            KeyRange range = Splits.rangeOf(chunk);
            // A single reader needs no bounds: it says how far it came.
            if (task.parallelism() > 1 && range.end().isEmpty()) {
                long rows = Longs.constrainToRange(
                        estimatedRows / (4L * task.parallelism()),
                        task.pageRows(),
                        (long) task.pageRows() * ChunkReader.MOST_PAGES);
                Splits.orderOf(chunk)
                        .keyAfter(session, table, range.start(), rows)
                        .ifPresent(end -> cut(chunk.splitId(), end));
            }
            return Optional.ofNullable(assigned.get(chunk.splitId()));
        }
        // Only a checkpoint puts the rows of several readers safely ahead of the changes to them.
        if (binlogAssigned || waitingForFinishedSplits() || (task.parallelism() > 1 && !safeToHandOver)) {
            return Optional.empty();
        }
        MySqlSplit binlog = binlogSplit();
        binlogAssigned = true;
        assigned.clear();
        watermarks.forgetChunks();
        session.close();
        return Optional.of(binlog);
    }

    @Override
    public void onFinishedSplits(Map<String, BinlogOffset> reported) {
        reported.forEach((id, watermark) -> {
            if (assigned.containsKey(id) && !watermarks.byChunk().containsKey(id)) {
                cut(id, Splits.until(watermark));
                watermarks.add(id, watermark);
            }
        });
        noteProgress();
    }

    @Override
    public boolean waitingForFinishedSplits() {
        return !remaining.isEmpty() || watermarks.byChunk().size() < assigned.size();
    }

    @Override
    public List<FinishedSnapshotSplitInfo> getFinishedSplitInfos() {
        return assigned.values().stream()
                .map(chunk -> new FinishedSnapshotSplitInfo(
                        Splits.TABLE,
                        chunk.splitId(),
                        chunk.getSplitStart(),
                        chunk.getSplitEnd(),
                        watermarks.byChunk().get(chunk.splitId())))
                .toList();
    }

    @Override
    public PendingSplitsState snapshotState(long checkpointId) {
        if (!waitingForFinishedSplits()) {
            finishedInCheckpoint = Math.min(finishedInCheckpoint, checkpointId);
        }
        return new HybridPendingSplitsState(
                new SnapshotPendingSplitsState(
                        List.of(),
                        List.copyOf(remaining),
                        new LinkedHashMap<>(assigned),
                        Map.of(),
                        Map.copyOf(watermarks.byChunk()),
                        getAssignerStatus(),
                        List.of(),
                        true,
                        true,
                        ChunkSplitterState.NO_SPLITTING_TABLE_STATE),
                binlogAssigned);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        safeToHandOver |= checkpointId >= finishedInCheckpoint;
    }

    @Override
    public AssignerStatus getAssignerStatus() {
        return binlogAssigned ? AssignerStatus.INITIAL_ASSIGNING_FINISHED : AssignerStatus.INITIAL_ASSIGNING;
    }

    @Override
    public boolean noMoreSplits() {
        return binlogAssigned;
    }

    /** Splits come back when one reader restarts alone. Here a failure ends the whole job. */
    @Override
    public void addSplits(Collection<MySqlSplit> splits) {
        throw new UnsupportedOperationException("a reader cannot restart alone");
    }

    @Override
    public void startAssignNewlyAddedTables() {}

    @Override
    public void onBinlogSplitUpdated() {}

    @Override
    public void close() {
        session.close();
    }

    /** Ends an assigned chunk at a key, and queues what is left of it. */
    private void cut(String id, List<String> end) {
        MySqlSchemalessSnapshotSplit chunk = requireNonNull(assigned.get(id));
        KeyRange range = Splits.rangeOf(chunk);
        if (!end.equals(range.end())) {
            KeyOrder order = Splits.orderOf(chunk);
            assigned.put(id, Splits.chunk(id, order, new KeyRange(range.start(), end)));
            remaining.addFirst(Splits.chunk(nextId(), order, new KeyRange(end, range.end())));
        }
    }

    private String nextId() {
        return MySqlSnapshotSplit.generateSplitId(Splits.TABLE, assigned.size() + remaining.size());
    }

    private void noteProgress() {
        long rows = watermarks.rowsRead();
        progress = waitingForFinishedSplits() ? Math.min(0.99, rows / Math.max(1.0, (double) estimatedRows)) : 1;
    }

    private MySqlSplit binlogSplit() {
        String first = watermarks.earliestChunk();
        BinlogOffset start = Splits.withKeyOrder(
                requireNonNull(watermarks.byChunk().get(first)), Splits.orderOf(requireNonNull(assigned.get(first))));
        BinlogOffset end = task.bounded() ? watermarks.latest() : BinlogOffset.ofNonStopping();
        return new MySqlBinlogSplit(
                MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID,
                start,
                end,
                getFinishedSplitInfos(),
                Map.of(),
                assigned.size());
    }
}
