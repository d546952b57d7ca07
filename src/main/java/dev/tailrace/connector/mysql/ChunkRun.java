package dev.tailrace.connector.mysql;
import org.apache.flink.api.connector.source.SourceOutput;
import dev.tailrace.connector.mysql.binlog.Binlog;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import dev.tailrace.connector.Origin;
import org.jspecify.annotations.Nullable;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import dev.tailrace.connector.mysql.binlog.Position;
import com.google.common.primitives.Longs;
import java.time.Duration;
import dev.tailrace.connector.mysql.snapshot.ChunkReader;
import org.apache.flink.table.data.RowData;

/** Emits one chunk, a page for each step. */
final class ChunkRun implements SplitRun {
    private static final long PAGE_NANOS = Duration.ofMillis(100).toNanos();
    private static final int FIRST_PAGE_ROWS = 256;

    private final Capture capture;
    private final MySqlSnapshotSplit chunk;
    private @Nullable ChunkReader reader;
    private int pageRows;

    ChunkRun(Capture capture, MySqlSnapshotSplit chunk) {
        this.capture = capture;
        this.chunk = chunk;
        this.pageRows = Math.min(FIRST_PAGE_ROWS, capture.spec().pageRows());
    }

    @Override
    public InputStatus step(SourceOutput<RowData> output) {
        Binlog binlog = capture.binlog();
        if (reader == null) {
            reader = ChunkReader.open(capture.view(), binlog, chunk).orElse(null);
            return reader == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
        }
        Emitter emitter = capture.emitter(reader.schema());
        Position watermark = reader.watermark();
        Origin origin = new Origin(binlog.table().database(), binlog.table().table(), true, watermark.millis(), watermark.file(), watermark.offset(), null);
        long started = System.nanoTime();
        boolean finished = reader.readPage(pageRows, emitter.wanted(), row -> emitter.emit(null, row, origin, output));
        // Going by time suits wide rows and a slow sink alike.
        pageRows = (int) Longs.constrainToRange(pageRows * PAGE_NANOS / (System.nanoTime() - started + 1), 1, capture.spec().pageRows());
        return finished ? InputStatus.END_OF_INPUT : InputStatus.MORE_AVAILABLE;
    }

    @Override
    public MySqlSplit state(long checkpointId) {
        return reader == null ? chunk : reader.asSplit();
    }
}
