package dev.tailrace.connector.hive;

import dev.tailrace.connector.lake.HiveTypes;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/** The tables that a query names, and that only the metastore describes. */
public final class UndeclaredTables {
    private UndeclaredTables() {}

    /** The table that an entry stands for. */
    public static CatalogTable define(Table entry, Metastore metastore) {
        String format = String.valueOf(entry.getSd().getInputFormat());
        boolean hudi = format.contains(".hudi.");
        if (!hudi
                && (!format.contains("MapredParquet")
                        || "true".equalsIgnoreCase(entry.getParameters().get("transactional")))) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "the metastore's table %s is not a plain Parquet table, and no Hudi table"
                            .formatted(entry.getTableName()),
                    "copy it to one that is STORED AS parquet");
        }
        checkPartitionsAreInside(entry, metastore);
        Schema.Builder schema = Schema.newBuilder();
        columnsOf(entry)
                .filter(column -> !column.getName().startsWith("_hoodie_"))
                .forEach(column -> schema.column(column.getName(), HiveTypes.toFlink(column.getType())));
        Map<String, String> options = new HashMap<>(
                hudi
                        ? Map.of(
                                "hoodie.datasource.query.type",
                                entry.getTableName().endsWith("_ro") ? "read_optimized" : "snapshot")
                        : entry.getParameters());
        options.put("connector", hudi ? "hudi" : HiveTable.CONNECTOR);
        options.put(HiveTable.PATH, entry.getSd().getLocation());
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .partitionKeys(entry.getPartitionKeys().stream()
                        .map(FieldSchema::getName)
                        .toList())
                .options(options)
                .build();
    }

    private static void checkPartitionsAreInside(Table entry, Metastore metastore) {
        for (Partition partition : metastore.partitions(entry)) {
            if (!partition.getSd().getLocation().startsWith(entry.getSd().getLocation() + "/")) {
                throw ErrorCode.TABLE_MISMATCH.failure(
                        "a partition of the metastore's table %s lies outside it, in %s"
                                .formatted(
                                        entry.getTableName(), partition.getSd().getLocation()),
                        "move it below " + entry.getSd().getLocation());
            }
        }
    }

    private static Stream<FieldSchema> columnsOf(Table entry) {
        return Stream.concat(entry.getSd().getCols().stream(), entry.getPartitionKeys().stream());
    }
}
