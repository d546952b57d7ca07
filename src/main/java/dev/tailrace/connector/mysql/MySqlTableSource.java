package dev.tailrace.connector.mysql;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.connector.change.OriginColumn;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.TableContexts;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.table.MySqlReadableMetadata;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A {@code mysql-cdc} table. */
public final class MySqlTableSource implements ScanTableSource, SupportsReadingMetadata, PlanContext.Aware {
    private final DynamicTableFactory.Context table;
    private final CaptureOptions options;
    private List<MySqlReadableMetadata> metadata = List.of();
    private PlanContext plan = PlanContext.NONE;
    private @Nullable TopicCopy copiedTo;
    private boolean withOrigin;

    public MySqlTableSource(DynamicTableFactory.Context table) {
        this.table = table;
        this.options = new CaptureOptions(TableContexts.options(table));
        options.validate(table);
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return options.messages().isPresent() || options.isAppendOnly()
                ? ChangelogMode.insertOnly()
                : ChangelogMode.all();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return Stream.of(MySqlReadableMetadata.values())
                .collect(
                        ImmutableMap.toImmutableMap(MySqlReadableMetadata::getKey, MySqlReadableMetadata::getDataType));
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        metadata = keys.stream()
                .map(key -> MySqlReadableMetadata.valueOf(key.toUpperCase(Locale.ROOT)))
                .toList();
    }

    /** Whether its rows are the table's changes and no more, so that published ones can be turned back into them. */
    public boolean hasOnlyTableColumns() {
        return metadata.isEmpty() && !options.isAppendOnly();
    }

    /** The same, with an {@link OriginColumn} behind its others. */
    public MySqlTableSource withOrigin() {
        MySqlTableSource copy = copy();
        copy.withOrigin = true;
        return copy;
    }

    public boolean startsWithSnapshot() {
        return !options.startup().isStreamOnly();
    }

    /** Tells it of the topic that copies the table, after it has been bound. */
    public Verification copiedTo(TopicCopy topic) {
        copiedTo = topic;
        return new Verification(spec());
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return SourceProvider.of(new CaptureSource(spec(), plan.job().run()));
    }

    private CaptureSpec spec() {
        RowType type = (RowType) table.getPhysicalRowDataType().getLogicalType();
        List<String> key = IntStream.of(table.getPrimaryKeyIndexes())
                .mapToObj(type.getFieldNames()::get)
                .toList();
        RowFormat format = options.messages()
                .<RowFormat>map(EncodedMessages::new)
                .orElseGet(() -> new DeclaredRows(type, key, metadata, options.isAppendOnly(), withOrigin));
        return options.spec(format, plan.job(), TableConfigUtils.getLocalTimeZone(table.getConfiguration()), copiedTo);
    }

    @Override
    public MySqlTableSource copy() {
        MySqlTableSource copy = new MySqlTableSource(table);
        copy.plan = plan;
        copy.copiedTo = copiedTo;
        copy.metadata = metadata;
        copy.withOrigin = withOrigin;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return CaptureOptions.CONNECTOR;
    }
}
