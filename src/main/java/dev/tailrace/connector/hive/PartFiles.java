package dev.tailrace.connector.hive;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.lake.PartitionPaths;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.connector.file.table.FileSystemConnectorOptions;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.formats.parquet.row.ParquetRowDataBuilder;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.apache.hadoop.conf.Configuration;

/** Writes rows into a staged tree, one Parquet file at a time for each partition. */
final class PartFiles implements AutoCloseable {
    /** Each holds a row group in memory. */
    private static final int MOST_OPEN = 16;

    private static final long ROW_GROUP_BYTES = 32 << 20;
    private static final int DICTIONARY_BYTES = 64 << 10;
    private static final int ROWS_PER_SIZE_CHECK = 1 << 12;

    private record Open(FSDataOutputStream stream, BulkWriter<RowData> writer) {}

    private final BulkWriter.Factory<RowData> parquet;
    private final PartitionPaths partitions;
    private final ProjectedRowData stored;
    private final long fileBytes;
    private final Map<String, Open> open = new LinkedHashMap<>(MOST_OPEN, 1, true);
    private final Set<String> written = new HashSet<>();
    private final Path root;
    private long rows;

    PartFiles(HiveTable table, Path root) {
        int[] columns = IntStream.range(0, table.type().getFieldCount())
                .filter(column -> !table.partitionKeys()
                        .contains(table.type().getFieldNames().get(column)))
                .toArray();
        Configuration settings = table.parquetSettings();
        settings.setIfUnset("parquet.block.size", String.valueOf(ROW_GROUP_BYTES));
        // Every checkpoint starts new files, so a column of unique values should give up its dictionary early.
        settings.setIfUnset("parquet.dictionary.page.size", String.valueOf(DICTIONARY_BYTES));
        this.parquet = ParquetRowDataBuilder.createWriterFactory(
                (RowType) Projection.of(columns).project(table.storedType()), settings, true);
        this.partitions = new PartitionPaths(table.storedType(), table.storedPartitionKeys());
        this.stored = ProjectedRowData.from(columns);
        this.fileBytes = table.settings()
                .getOptional(FileSystemConnectorOptions.COMPACTION_FILE_SIZE)
                .orElse(table.settings().get(FileSystemConnectorOptions.SINK_ROLLING_POLICY_FILE_SIZE))
                .getBytes();
        this.root = root;
    }

    void write(RowData row) throws IOException {
        String partition = partitions.of(row);
        Open file = open.get(partition);
        file = file == null ? create(partition) : file;
        file.writer().addElement(stored.replaceRow(row));
        if (++rows % ROWS_PER_SIZE_CHECK == 0 && file.stream().getPos() >= fileBytes) {
            finish(partition);
        }
    }

    /** Puts every file on disk, and returns the partitions that were written since the last call. */
    Set<String> finish() throws IOException {
        for (String partition : List.copyOf(open.keySet())) {
            finish(partition);
        }
        Set<String> finished = Set.copyOf(written);
        written.clear();
        return finished;
    }

    @Override
    public void close() {
        open.values().forEach(file -> IOUtils.closeQuietly(file.stream()));
    }

    private Open create(String partition) throws IOException {
        if (open.size() == MOST_OPEN) {
            finish(open.keySet().iterator().next());
        }
        Path path = new Path(root + "/" + partition, "part-" + UUID.randomUUID() + ".parquet");
        FSDataOutputStream stream = path.getFileSystem().create(path, FileSystem.WriteMode.NO_OVERWRITE);
        Open file = new Open(stream, parquet.create(stream));
        open.put(partition, file);
        written.add(partition);
        return file;
    }

    private void finish(String partition) throws IOException {
        Open file = requireNonNull(open.remove(partition));
        try (FSDataOutputStream stream = file.stream()) {
            file.writer().finish();
            stream.sync();
        }
    }
}
