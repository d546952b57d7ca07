package dev.tailrace.connector.hudi;

import dev.tailrace.connector.table.TableContexts;
import java.util.List;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.types.RowKind;

/** A {@code hudi} table, as it is read: its rows once, or as a stream its rows and then each commit's changes. */
public final class HudiSource implements ScanTableSource {
    private final HudiTable table;
    private final List<String> streamKey;

    public HudiSource(DynamicTableFactory.Context context) {
        table = HudiTable.checked(context);
        boolean streams = table.options().get(HudiOptions.STREAMS) && !TableContexts.isBatch(context);
        HudiOptions.require(
                !streams || context.getPrimaryKeyIndexes().length > 0,
                "'read.streaming.enabled' needs the table's PRIMARY KEY");
        HudiOptions.require(
                streams || table.options().get(HudiOptions.START_COMMIT).equalsIgnoreCase("earliest"),
                "'read.start-commit' is only for a streaming read");
        streamKey = streams ? HudiOptions.recordKey(context.getCatalogTable()) : List.of();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return streamKey.isEmpty()
                ? ChangelogMode.insertOnly()
                : ChangelogMode.newBuilder()
                        .addContainedKind(RowKind.UPDATE_AFTER)
                        .addContainedKind(RowKind.DELETE)
                        .keyOnlyDeletes(true)
                        .build();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return SourceProvider.of(new FollowingSource(table, streamKey), 1);
    }

    @Override
    public DynamicTableSource copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return HudiOptions.CONNECTOR;
    }
}
