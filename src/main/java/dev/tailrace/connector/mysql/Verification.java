package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.compare.DiskMap;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.snapshot.ChunkAssigner;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Compares the table with its topic beside the running job, and publishes nothing.
 *
 * <p>The topic is folded first and the table read after it, so a row that changed in between differs for no fault. Such
 * a row is cleared when the topic, read on past that moment, shows the state that the table had.
 */
public final class Verification {
    private static final byte IN_TOPIC = 1;

    private final CaptureSpec spec;

    Verification(CaptureSpec spec) {
        this.spec = spec;
    }

    /**
     * Blocks until it is done.
     *
     * @param awaitCommitted returns once the job has committed a position, given as file:offset, that passes the test
     */
    public Comparison run(Path directory, Consumer<Predicate<String>> awaitCommitted) {
        try (DiskMap suspects = new DiskMap(directory);
                Capture capture = new Capture(spec, new UnregisteredMetricsGroup(), directory, 1);
                ChunkAssigner chunks = new ChunkAssigner(
                        new ChunkAssigner.Task(spec.server(), spec.table(), spec.pageRows(), 1, true),
                        null,
                        new UnregisteredMetricsGroup())) {
            Reconciliation sides = capture.reconcile(
                    false,
                    (copy, key, published, current, origin, output) -> suspects.set(
                            key,
                            Bytes.concat(
                                    new byte[] {published == null ? 0 : IN_TOPIC},
                                    current == null ? new byte[0] : current)));
            MySqlBinlogSplit end = readTable(capture, chunks);
            Bookmark first = Bookmark.of(end.getStartingOffset());
            while (capture.finishReconciling(first, NoOutput.INSTANCE)) {}

            Position last = Bookmark.of(end.getEndingOffset()).position();
            awaitCommitted.accept(last::isReachedAt);
            sides.messages().aimAtEnd(false);
            while (sides.messages().read((key, row) -> {
                byte[] suspect = suspects.get(key);
                if (suspect != null && JsonRows.agree(row, inTable(suspect))) {
                    suspects.set(key, null);
                }
            })) {}

            AtomicReference<Comparison> found = new AtomicReference<>(Comparison.SAME);
            suspects.scan(
                    new byte[0],
                    Long.MAX_VALUE,
                    (key, suspect) ->
                            found.updateAndGet(sum -> sum.plus(key, suspect[0] == IN_TOPIC, inTable(suspect) != null)));
            return requireNonNull(found.get());
        }
    }

    private static MySqlBinlogSplit readTable(Capture capture, ChunkAssigner chunks) {
        chunks.open();
        MySqlSplit split = chunks.getNext().orElseThrow();
        for (; split.isSnapshotSplit(); split = chunks.getNext().orElseThrow()) {
            ChunkRun run = new ChunkRun(capture, split.asSnapshotSplit());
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

    private static byte @Nullable [] inTable(byte[] suspect) {
        return suspect.length == 1 ? null : Arrays.copyOfRange(suspect, 1, suspect.length);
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
