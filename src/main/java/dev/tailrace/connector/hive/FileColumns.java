package dev.tailrace.connector.hive;

import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.Locale;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.formats.parquet.ParquetInputFile;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/** Holds a file's columns against the declared ones, where Flink's reader would go on with wrong values or none. */
final class FileColumns {
    private FileColumns() {}

    /** With {@code replacing}, the file is about to be deleted, and with it any column that was not read. */
    static void check(HiveTable table, FileSourceSplit file, boolean replacing) throws IOException {
        RowType declared = table.storedType();
        try (ParquetFileReader reader = ParquetFileReader.open(
                new ParquetInputFile(file.path().getFileSystem().open(file.path()), file.fileSize()),
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
            for (Type stored : reader.getFileMetaData().getSchema().getFields()) {
                int position = declared.getFieldIndex(stored.getName().toLowerCase(Locale.ROOT));
                if (position < 0 ? replacing : scaleOf(stored) != scaleOf(declared.getTypeAt(position))) {
                    throw ErrorCode.TABLE_MISMATCH.failure(
                            "%s has the column `%s`, which %s %s"
                                    .formatted(
                                            file.path(),
                                            stored.toString().replaceAll("\\s+", " "),
                                            table,
                                            position < 0
                                                    ? "does not declare, so that the overwrite would lose it"
                                                    : "declares as "
                                                            + declared.getTypeAt(position)
                                                                    .asSummaryString()),
                            "declare the columns as they were written");
                }
            }
        }
    }

    private static int scaleOf(Type stored) {
        return stored.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
                ? decimal.getScale()
                : 0;
    }

    private static int scaleOf(LogicalType declared) {
        return declared instanceof DecimalType decimal ? decimal.getScale() : 0;
    }
}
