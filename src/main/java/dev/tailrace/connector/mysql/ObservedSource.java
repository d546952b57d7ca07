package dev.tailrace.connector.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.Op;
import dev.tailrace.connector.SourceMetrics;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.SnapshotPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Watches Flink CDC's reader from outside, which has no metrics for its phase, position or rows. */
record ObservedSource(Source<RowData, MySqlSplit, PendingSplitsState> stock, MySqlServer server)
        implements Source<RowData, MySqlSplit, PendingSplitsState> {
    @Override
    public Boundedness getBoundedness() {
        return stock.getBoundedness();
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> createEnumerator(SplitEnumeratorContext<MySqlSplit> context)
            throws Exception {
        return observed(stock.createEnumerator(context), context);
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<MySqlSplit> context, PendingSplitsState state) throws Exception {
        return observed(stock.restoreEnumerator(context, state), context);
    }

    @Override
    public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
        return stock.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<PendingSplitsState> getEnumeratorCheckpointSerializer() {
        return stock.getEnumeratorCheckpointSerializer();
    }

    @Override
    public SourceReader<RowData, MySqlSplit> createReader(SourceReaderContext context) throws Exception {
        SourceMetrics metrics = new SourceMetrics(context.metricGroup());
        try (Connection connection = server.connect()) {
            metrics.retention(Long.parseLong(Queries.value(connection, "SELECT @@binlog_expire_logs_seconds")));
        }
        return new Reader(stock.createReader(context), metrics);
    }

    @SuppressWarnings("unchecked")
    private static SplitEnumerator<MySqlSplit, PendingSplitsState> observed(
            SplitEnumerator<MySqlSplit, PendingSplitsState> enumerator, SplitEnumeratorContext<MySqlSplit> context) {
        AtomicReference<Double> ratio = new AtomicReference<>(1.0);
        SourceMetrics.registerSnapshotProgress(context.metricGroup(), () -> requireNonNull(ratio.get()));
        return com.google.common.reflect.Reflection.newProxy(SplitEnumerator.class, (proxy, method, arguments) -> {
            Object result = method.invoke(enumerator, arguments);
            if (result instanceof HybridPendingSplitsState hybrid) {
                SnapshotPendingSplitsState chunks = hybrid.getSnapshotPendingSplits();
                int all = chunks.getAssignedSplits().size()
                        + chunks.getRemainingSplits().size();
                ratio.set(all == 0 ? 1 : chunks.getSplitFinishedOffsets().size() / (double) all);
            }
            return result;
        });
    }

    private static final class Reader implements SourceReader<RowData, MySqlSplit> {
        private final SourceReader<RowData, MySqlSplit> stock;
        private final SourceMetrics metrics;
        private boolean streaming;
        private long newestChange;

        Reader(SourceReader<RowData, MySqlSplit> stock, SourceMetrics metrics) {
            this.stock = stock;
            this.metrics = metrics;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
            return stock.pollNext(new Counting(output, output));
        }

        @Override
        public List<MySqlSplit> snapshotState(long checkpointId) {
            List<MySqlSplit> splits = stock.snapshotState(checkpointId);
            splits.stream()
                    .filter(MySqlSplit::isBinlogSplit)
                    .map(split -> split.asBinlogSplit().getStartingOffset())
                    .forEach(offset -> metrics.streamingAt(offset.getFilename() + ":" + offset.getPosition()));
            metrics.readUpTo(newestChange > 0 ? newestChange : System.currentTimeMillis());
            metrics.contact();
            newestChange = 0;
            return splits;
        }

        @Override
        public void addSplits(List<MySqlSplit> splits) {
            streaming |= splits.stream().anyMatch(MySqlSplit::isBinlogSplit);
            stock.addSplits(splits);
        }

        @Override
        public void start() {
            stock.start();
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return stock.isAvailable();
        }

        @Override
        public void notifyNoMoreSplits() {
            stock.notifyNoMoreSplits();
        }

        @Override
        public void handleSourceEvents(SourceEvent event) {
            stock.handleSourceEvents(event);
        }

        @Override
        public void close() throws Exception {
            stock.close();
        }

        private final class Counting implements ReaderOutput<RowData> {
            private final ReaderOutput<RowData> reader;
            private final SourceOutput<RowData> rows;

            Counting(ReaderOutput<RowData> reader, SourceOutput<RowData> rows) {
                this.reader = reader;
                this.rows = rows;
            }

            @Override
            public void collect(RowData row) {
                if (row.getRowKind() != RowKind.UPDATE_BEFORE) {
                    metrics.count(
                            Op.of(row.getRowKind() != RowKind.INSERT, row.getRowKind() != RowKind.DELETE, !streaming));
                }
                rows.collect(row);
            }

            @Override
            public void collect(RowData row, long timestamp) {
                newestChange = timestamp;
                collect(row);
            }

            @Override
            public void emitWatermark(Watermark watermark) {
                rows.emitWatermark(watermark);
            }

            @Override
            public void markIdle() {
                rows.markIdle();
            }

            @Override
            public void markActive() {
                rows.markActive();
            }

            @Override
            public SourceOutput<RowData> createOutputForSplit(String splitId) {
                return new Counting(reader, reader.createOutputForSplit(splitId));
            }

            @Override
            public void releaseOutputForSplit(String splitId) {
                reader.releaseOutputForSplit(splitId);
            }
        }
    }
}
