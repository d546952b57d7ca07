package dev.tailrace.connector.mysql;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Longs;
import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.mysql.snapshot.ChunkReader;
import java.time.Duration;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits one chunk, a page for each step. */
final class ChunkRun implements SplitRun {
    private static final long PAGE_NANOS = Duration.ofMillis(100).toNanos();
    private static final int FIRST_PAGE_ROWS = 256;

    private final ReaderResources resources;
    private final MySqlSnapshotSplit chunk;
    private @Nullable ChunkReader reader;
    private int pageRows;

    ChunkRun(ReaderResources resources, MySqlSnapshotSplit chunk) {
        this.resources = resources;
        this.chunk = chunk;
        this.pageRows = Math.min(FIRST_PAGE_ROWS, resources.spec().pageRows());
    }

    @Override
    public InputStatus step(SourceOutput<RowData> output) {
        if (reader == null) {
            if (resources.foldMore()) {
                return InputStatus.MORE_AVAILABLE;
            }
            reader = ChunkReader.open(resources.view(), resources.binlog(), chunk, resources::labelled)
                    .orElse(null);
            resources.noteView(reader != null);
            return reader == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
        }
        int rows = resources.snapshotThrottle().allow(pageRows);
        if (rows == 0) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        Emitter emitter = resources.emitter(reader.schema());
        Origin origin = resources.snapshotOrigin(reader.watermark());
        // Going by time suits wide rows and a slow sink alike. A smaller page would not shorten the wait for its first
        // row.
        Stopwatch sinceFirstRow = Stopwatch.createUnstarted();
        boolean finished = reader.readPage(rows, emitter.wanted(), row -> {
            if (!sinceFirstRow.isRunning()) {
                sinceFirstRow.start();
            }
            emitter.emit(null, row, origin, output);
        });
        if (!reader.hasReadAPage()) {
            reader = null;
            return InputStatus.MORE_AVAILABLE;
        }
        resources.snapshotThrottle().spend(rows);
        int wanted = pageRows;
        pageRows = (int) Longs.constrainToRange(
                rows * PAGE_NANOS / (sinceFirstRow.elapsed().toNanos() + 1),
                1,
                resources.spec().pageRows());
        return finished
                ? InputStatus.END_OF_INPUT
                : rows < wanted ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
    }

    @Override
    public MySqlSplit state(long checkpointId) {
        return reader == null ? chunk : reader.asSplit();
    }
}
