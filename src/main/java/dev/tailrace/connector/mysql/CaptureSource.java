package dev.tailrace.connector.mysql;

import dev.tailrace.connector.SourceMetrics;
import dev.tailrace.connector.mysql.snapshot.ChunkAssigner;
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
record CaptureSource(CaptureSpec spec) implements Source<RowData, MySqlSplit, PendingSplitsState> {
    @Override
    public Boundedness getBoundedness() {
        return spec.startup().isSnapshotOnly() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<RowData, MySqlSplit> createReader(SourceReaderContext context) {
        return new CaptureReader(spec, context);
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> createEnumerator(
            SplitEnumeratorContext<MySqlSplit> context) {
        MySqlSourceConfig config = config();
        return new MySqlSourceEnumerator(
                context,
                config,
                spec.startup().isStreamOnly() && !spec.directives().repair()
                        ? binlogOnly(new MySqlBinlogSplitAssigner(config), context)
                        : chunks(null, context),
                getBoundedness());
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<MySqlSplit> context, PendingSplitsState state) {
        if (spec.directives().repair()) {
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
                        spec.snapshotReaders(context.currentParallelism()),
                        spec.startup().isSnapshotOnly()),
                restored,
                context.metricGroup());
    }

    private static MySqlSplitAssigner binlogOnly(
            MySqlSplitAssigner assigner, SplitEnumeratorContext<MySqlSplit> context) {
        SourceMetrics.registerSnapshot(context.metricGroup(), () -> 1.0, () -> 0L, () -> false);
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
