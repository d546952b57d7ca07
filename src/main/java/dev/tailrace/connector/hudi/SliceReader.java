package dev.tailrace.connector.hudi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.jspecify.annotations.Nullable;

/** Reads a file group with Hudi's own reader, which merges its log files into its base file. */
final class SliceReader {
    /** Takes a record. */
    interface Listener {
        /** The row is null for a delete, which only log files that are read alone show. */
        void accept(String key, String commit, @Nullable RowData row);
    }

    private final HoodieTableMetaClient stored;
    private final HoodieSchema schema;
    private final TypedProperties properties;
    private final UnaryOperator<Object> toRow;

    SliceReader(HudiTable table, HoodieTableMetaClient stored, Path scratch) {
        this.stored = stored;
        this.schema =
                new TableSchemaResolver(stored).getTableSchemaIfPresent(true).get();
        this.properties = TypedProperties.fromMap(MergeSettings.of(table, scratch));
        this.toRow = AvroReaders.of(table.name(), table.type(), schema.toAvroSchema());
    }

    /** Its rows as they were after a commit. */
    void rows(FileSlice slice, String commit, Listener listener) throws IOException {
        try (HoodieFileGroupReader<IndexedRecord> reader = reader(slice, commit, false);
                ClosableIterator<IndexedRecord> records = reader.getClosableIterator()) {
            records.forEachRemaining(record -> listener.accept(
                    String.valueOf(record.get(HoodieRecord.RECORD_KEY_META_FIELD_ORD)),
                    String.valueOf(record.get(HoodieRecord.COMMIT_TIME_METADATA_FIELD_ORD)),
                    (RowData) toRow.apply(record)));
        }
    }

    /** The changes in a slice that has only log files. */
    void changes(FileSlice logs, String commit, Listener listener) throws IOException {
        try (HoodieFileGroupReader<IndexedRecord> reader = reader(logs, commit, true);
                ClosableIterator<BufferedRecord<IndexedRecord>> records = reader.getLogRecordsOnly()) {
            records.forEachRemaining(record -> listener.accept(
                    record.getRecordKey(),
                    commit,
                    record.isDelete() ? null : (RowData) toRow.apply(record.getRecord())));
        }
    }

    private HoodieFileGroupReader<IndexedRecord> reader(FileSlice slice, String commit, boolean withDeletes) {
        return HoodieFileGroupReader.<IndexedRecord>builder()
                .withReaderContext(RecordSizes.readerContext(stored, properties))
                .withHoodieTableMetaClient(stored)
                .withLatestCommitTime(commit)
                .withDataSchema(schema)
                .withRequestedSchema(schema)
                .withProps(properties)
                .withPartitionPath(slice.getPartitionPath())
                .withBaseFileOption(slice.getBaseFile())
                .withLogFiles(slice.getLogFiles())
                .withEmitDelete(withDeletes)
                .build();
    }
}
