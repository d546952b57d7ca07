package dev.tailrace.connector.mysql;

import dev.tailrace.connector.Placement;
import dev.tailrace.connector.TableContexts;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSourceFactory;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;

/** Flink CDC's source, under a server id of the pipeline's own, reporting its progress. */
public final class MySqlTableSource implements ScanTableSource, SupportsReadingMetadata, Placement.Aware {
    public static final String CONNECTOR = "mysql-cdc";
    private static final int IDS_PER_PIPELINE = 64;

    private final DynamicTableFactory.Context table;
    private final ScanTableSource unplaced;
    private long pipelineId;
    private Consumer<SupportsReadingMetadata> metadata = source -> {};

    public MySqlTableSource(DynamicTableFactory.Context table) {
        this.table = table;
        this.unplaced = stock();
    }

    @Override
    public void place(Placement placement) {
        pipelineId = placement.pipelineId();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return unplaced.getChangelogMode();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return ((SupportsReadingMetadata) unplaced).listReadableMetadata();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        metadata = source -> source.applyReadableMetadata(keys, producedType);
    }

    @Override
    @SuppressWarnings("unchecked")
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        ScanTableSource stock = stock();
        metadata.accept((SupportsReadingMetadata) stock);
        Source<RowData, ?, ?> source = ((SourceProvider) stock.getScanRuntimeProvider(context)).createSource();
        return SourceProvider.of(new ObservedSource(
                (Source<RowData, MySqlSplit, PendingSplitsState>) source,
                MySqlServer.of(TableContexts.options(table))));
    }

    private ScanTableSource stock() {
        Map<String, String> options = TableContexts.options(table);
        long firstId = IDS_PER_PIPELINE * (1 + Math.floorMod(pipelineId, Integer.MAX_VALUE / IDS_PER_PIPELINE - 1L));
        options.putIfAbsent("server-id", firstId + "-" + (firstId + IDS_PER_PIPELINE - 1));
        options.putIfAbsent("heartbeat.interval", "1s");
        options.putIfAbsent("debezium.poll.interval.ms", "10");
        options.putIfAbsent("jdbc.properties.allowPublicKeyRetrieval", "true");
        options.put("scan.incremental.snapshot.enabled", "true");
        return (ScanTableSource)
                new MySqlTableSourceFactory().createDynamicTableSource(TableContexts.withOptions(table, options));
    }

    @Override
    public DynamicTableSource copy() {
        MySqlTableSource copy = new MySqlTableSource(table);
        copy.pipelineId = pipelineId;
        copy.metadata = metadata;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return CONNECTOR;
    }
}
