package dev.tailrace.connector.mysql;

import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import dev.tailrace.connector.mysql.snapshot.ChunkAssigner;
import dev.tailrace.connector.table.RunOptionsSlot;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.BinlogPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsStateSerializer;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfigFactory;
import org.apache.flink.cdc.connectors.mysql.source.enumerator.MySqlSourceEnumerator;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Flink CDC's enumerator and state, with our chunks and our reader. */
record CaptureSource(CaptureSpec spec, RunOptionsSlot run) implements Source<RowData, MySqlSplit, PendingSplitsState> {
    @Override
    public Boundedness getBoundedness() {
        return spec.startup().isSnapshotOnly() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, MySqlSplit> createReader(SourceReaderContext context) {
        return new CaptureReader(spec, run.get(), snapshotReaders(context.currentParallelism()), context);
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> createEnumerator(
            SplitEnumeratorContext<MySqlSplit> context) {
        MySqlSourceConfig config = config();
        return new MySqlSourceEnumerator(
                context,
                config,
                spec.startup().isStreamOnly() && !run.get().repairs()
                        ? binlogOnly(new MySqlBinlogSplitAssigner(config), context)
                        : chunks(null, context),
                getBoundedness());
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<MySqlSplit> context, PendingSplitsState state) {
        if (run.get().repairs()) {
            return createEnumerator(context);
        }
        MySqlSourceConfig config = config();
        return new MySqlSourceEnumerator(
                context,
                config,
                state instanceof BinlogPendingSplitsState binlog
                        ? binlogOnly(new MySqlBinlogSplitAssigner(config, binlog), context)
                        : chunks((HybridPendingSplitsState) state, context),
                getBoundedness());
    }

    @Override
    public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
        return MySqlSplitSerializer.INSTANCE;
    }

    @Override
    public SimpleVersionedSerializer<PendingSplitsState> getEnumeratorCheckpointSerializer() {
        return new PendingSplitsStateSerializer(getSplitSerializer());
    }

    private MySqlSplitAssigner chunks(
            @Nullable HybridPendingSplitsState restored, SplitEnumeratorContext<MySqlSplit> context) {
        return new ChunkAssigner(
                new ChunkAssigner.Task(
                        spec.server(),
                        spec.table(),
                        spec.pageRows(),
                        snapshotReaders(context.currentParallelism()),
                        spec.startup().isSnapshotOnly()),
                restored,
                context.metricGroup());
    }

    /** A repair has one reader, the one that holds the folded topic. */
    private int snapshotReaders(int parallelism) {
        return run.get().repairs() ? 1 : parallelism;
    }

    private static MySqlSplitAssigner binlogOnly(
            MySqlSplitAssigner assigner, SplitEnumeratorContext<MySqlSplit> context) {
        CaptureReporter.showSnapshot(context.metricGroup(), () -> CaptureReport.ofSnapshot(1, 0, false));
        return assigner;
    }

    /** The enumerator never connects, so it is told no account. */
    private MySqlSourceConfig config() {
        return new MySqlSourceConfigFactory()
                .hostname(spec.server().host())
                .username("")
                .password("")
                .databaseList("captured")
                .tableList("captured.table")
                .startupOptions(spec.startup())
                .closeIdleReaders(spec.closeIdleReaders())
                .createConfig(0);
    }
}
