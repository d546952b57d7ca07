package dev.tailrace.connector.hive;

import com.google.common.collect.Streams;
import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.connector.table.TableContexts;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.table.PartitionFieldExtractor;
import org.apache.flink.formats.parquet.ParquetColumnarRowInputFormat;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A {@code hive} table as a batch statement reads it: Flink's file source, on exactly the files that were listed. */
public final class HiveSource implements ScanTableSource, SupportsProjectionPushDown, SupportsPartitionPushDown {
    private static final int ROWS_PER_READ = 2048;

    private final HiveTable table;
    private final Listings listings;
    private int[] columns;
    private @Nullable List<Map<String, String>> partitions;

    private HiveSource(HiveTable table, Listings listings) {
        this.table = table;
        this.listings = listings;
        this.columns = IntStream.range(0, table.type().getFieldCount()).toArray();
    }

    public static HiveSource of(DynamicTableFactory.Context context, Listings listings) {
        if (!TableContexts.isBatch(context)) {
            throw ErrorCode.SCRIPT_INVALID.failure(
                    "a stream cannot read the Hive table '%s'"
                            .formatted(context.getObjectIdentifier().getObjectName()),
                    "run the query with `tailrace sql`");
        }
        return new HiveSource(HiveTable.checked(context), listings);
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType producedType) {
        columns = Projection.of(fields).toTopLevelIndexes();
    }

    @Override
    public Optional<List<Map<String, String>>> listPartitions() {
        return Optional.of(listings.of(table).keySet().stream()
                .map(TableFiles::partitionOf)
                .distinct()
                .map(this::valuesOf)
                .toList());
    }

    @Override
    public void applyPartitions(List<Map<String, String>> remaining) {
        partitions = remaining;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        RowType type = (RowType) Projection.of(columns).project(table.storedType());
        Set<Map<String, String>> wanted = partitions == null ? null : new HashSet<>(partitions);
        List<FileSourceSplit> splits = listings.of(table).entrySet().stream()
                .filter(file -> wanted == null || wanted.contains(valuesOf(TableFiles.partitionOf(file.getKey()))))
                .map(file -> new FileSourceSplit(
                        file.getKey(),
                        file.getValue().getPath(),
                        0,
                        file.getValue().getLen(),
                        file.getValue().getModificationTime(),
                        file.getValue().getLen()))
                .toList();
        return SourceProvider.of(FileSource.forBulkFileFormat(
                        ParquetColumnarRowInputFormat.createPartitionedFormat(
                                table.parquetSettings(),
                                type,
                                InternalTypeInfo.of(type),
                                table.storedPartitionKeys(),
                                PartitionFieldExtractor.forFileSystem(PartitionPaths.NULL_VALUE),
                                ROWS_PER_READ,
                                true,
                                false),
                        table.location())
                .setFileEnumerator(checked(table, splits, listings.isBeingReplaced(table)))
                .build());
    }

    @Override
    public DynamicTableSource copy() {
        HiveSource copy = new HiveSource(table, listings);
        copy.columns = columns;
        copy.partitions = partitions;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return HiveTable.CONNECTOR;
    }

    private static FileEnumerator.Provider checked(HiveTable table, List<FileSourceSplit> files, boolean replacing) {
        return () -> (paths, readers) -> {
            for (FileSourceSplit file : files) {
                FileColumns.check(table, file, replacing);
            }
            return files;
        };
    }

    /** Under the declared names, and with null for NULL, as the planner wants them. */
    private Map<String, String> valuesOf(String partition) {
        Map<String, String> stored = PartitionPaths.valuesOf(partition);
        if (!List.copyOf(stored.keySet()).equals(table.storedPartitionKeys())) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s is partitioned by %s, and has files in %s/%s"
                            .formatted(table, table.partitionKeys(), table.location(), partition),
                    "correct PARTITIONED BY or LOCATION");
        }
        Map<String, String> values = new HashMap<>();
        Streams.forEachPair(
                table.partitionKeys().stream(),
                stored.values().stream(),
                (key, value) -> values.put(key, value.equals(PartitionPaths.NULL_VALUE) ? null : value));
        return values;
    }
}
