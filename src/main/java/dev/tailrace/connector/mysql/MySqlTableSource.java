package dev.tailrace.connector.mysql;
import java.util.stream.Stream;
import dev.tailrace.connector.Placement;
import java.util.Locale;
import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.connector.ChangelogMode;
import dev.tailrace.connector.TableContexts;
import java.util.List;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.types.DataType;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.cdc.connectors.mysql.table.MySqlReadableMetadata;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/** A {@code mysql-cdc} table. */
public final class MySqlTableSource implements ScanTableSource, SupportsReadingMetadata, Placement.Aware {
    private final DynamicTableFactory.Context table;
    private final CaptureOptions options;
    private List<MySqlReadableMetadata> metadata = List.of();
    private Placement placement = Placement.NONE;

    public MySqlTableSource(DynamicTableFactory.Context table) {
        this.table = table;
        this.options = new CaptureOptions(TableContexts.options(table));
        options.validate(table);
    }

    @Override
    public void place(Placement placement) {
        this.placement = placement;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return options.messages().isPresent() || options.isAppendOnly() ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return Stream.of(MySqlReadableMetadata.values())
                .collect(ImmutableMap.toImmutableMap(MySqlReadableMetadata::getKey, MySqlReadableMetadata::getDataType));
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        metadata = keys.stream().map(key -> MySqlReadableMetadata.valueOf(key.toUpperCase(Locale.ROOT))).toList();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        RowType type = (RowType) table.getPhysicalRowDataType().getLogicalType();
        List<String> key = IntStream.of(table.getPrimaryKeyIndexes()).mapToObj(type.getFieldNames()::get).toList();
        RowFormat format = options.messages().<RowFormat>map(EncodedMessages::new).orElseGet(() -> new DeclaredRows(type, key, metadata, options.isAppendOnly()));
        return SourceProvider.of(new CaptureSource(options.spec(format, placement.job().id(), TableConfigUtils.getLocalTimeZone(table.getConfiguration()))));
    }

    @Override
    public DynamicTableSource copy() {
        MySqlTableSource copy = new MySqlTableSource(table);
        copy.placement = placement;
        copy.metadata = metadata;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return CaptureOptions.CONNECTOR;
    }
}
