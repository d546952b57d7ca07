package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.compare.Suspects;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.snapshot.ChunkAssigner;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;

/** Compares the table with its topic beside the running job, and publishes nothing. */
public final class Verification {

    private final CaptureSpec spec;

    Verification(CaptureSpec spec) {
        this.spec = spec;
    }

    /**
     * Blocks until it is done.
     *
     * @param awaitCommitted returns once the job has committed all changes up to a position
     */
    public Comparison run(Path directory, long rowsPerSecond, Consumer<Position> awaitCommitted) {
        try (Suspects suspects = new Suspects(directory, JsonRows::agree);
                ReaderResources resources =
                        new ReaderResources(spec, new UnregisteredMetricsGroup(), directory, rowsPerSecond, 1);
                ChunkAssigner chunks = new ChunkAssigner(
                        new ChunkAssigner.Task(spec.server(), spec.table(), spec.pageRows(), 1, true),
                        null,
                        new UnregisteredMetricsGroup())) {
            Reconciliation sides =
                    resources.reconcile(false, (difference, copy, origin, output) -> suspects.add(difference));
            MySqlBinlogSplit end = readTable(resources, chunks);
            Bookmark first = Bookmark.of(end.getStartingOffset());
            while (resources.finishReconciling(first, NoOutput.INSTANCE)) {}

            awaitCommitted.accept(Bookmark.of(end.getEndingOffset()).position());
            sides.messages().aimAtEnd(false);
            while (sides.messages().read(suspects::clearIfNow)) {}
            return suspects.remaining();
        }
    }

    private static MySqlBinlogSplit readTable(ReaderResources resources, ChunkAssigner chunks) {
        chunks.open();
        MySqlSplit split = chunks.getNext().orElseThrow();
        for (; split.isSnapshotSplit(); split = chunks.getNext().orElseThrow()) {
            ChunkRun run = new ChunkRun(resources, split.asSnapshotSplit());
            for (InputStatus status = run.step(NoOutput.INSTANCE);
                    status != InputStatus.END_OF_INPUT;
                    status = run.step(NoOutput.INSTANCE)) {
                if (status == InputStatus.NOTHING_AVAILABLE) {
                    run.available().join();
                }
            }
            chunks.onFinishedSplits(Map.of(
                    split.splitId(),
                    requireNonNull(run.state(0).asSnapshotSplit().getHighWatermark())));
        }
        return split.asBinlogSplit();
    }

    private enum NoOutput implements SourceOutput<RowData> {
        INSTANCE;

        @Override
        public void collect(RowData row) {}

        @Override
        public void collect(RowData row, long timestamp) {}

        @Override
        public void emitWatermark(Watermark watermark) {}

        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}
    }
}
