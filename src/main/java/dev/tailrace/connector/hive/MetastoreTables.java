package dev.tailrace.connector.hive;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/** Keeps the metastore's entries of the Hive tables that a script declares. */
public final class MetastoreTables {
    /** Marks a new entry until it has all its partitions, so that a kill in between loses none. */
    private static final String PARTITIONS_TO_ADD = "tailrace.adding-partitions";

    private MetastoreTables() {}

    /** Throws if the metastore has the table otherwise. */
    public static void check(HiveTable table, Metastore metastore) {
        Table wanted = table.entry();
        metastore.table(wanted.getDbName(), wanted.getTableName()).ifPresent(found -> {
            String location = found.getSd().getLocation();
            if (!Metastore.isAt(found, table.location())) {
                throw ErrorCode.TABLE_MISMATCH.failure(
                        "the metastore has %s in %s, and the script in %s".formatted(table, location, table.location()),
                        "add LOCATION '%s', or give the table another name".formatted(location));
            }
            if (!shape(found).equals(shape(wanted))) {
                throw ErrorCode.TABLE_MISMATCH.failure(
                        "the metastore has %s as %s".formatted(table, shape(found)),
                        "declare it like that, or alter it in Hive");
            }
        });
    }

    /** Unless it is there; with the partitions that its directory already has. */
    public static void register(HiveTable table, Metastore metastore) throws IOException {
        check(table, metastore);
        Table wanted = table.entry();
        wanted.putToParameters(PARTITIONS_TO_ADD, "true");
        Table found = metastore.createIfMissing(wanted);
        if (found.getParameters().remove(PARTITIONS_TO_ADD) != null) {
            metastore.addPartitions(
                    found,
                    TableFiles.list(table.location()).keySet().stream()
                            .map(TableFiles::partitionOf)
                            .filter(partition -> !partition.isEmpty())
                            .distinct()
                            .toList());
            metastore.alter(found);
        }
    }

    private static String shape(Table entry) {
        return "(%s) PARTITIONED BY (%s) STORED AS %s"
                .formatted(
                        shape(entry.getSd().getCols()),
                        shape(entry.getPartitionKeys()),
                        String.valueOf(entry.getSd().getInputFormat()).replaceFirst(".*MapredParquet.*", "parquet"));
    }

    private static String shape(List<FieldSchema> columns) {
        return columns.stream()
                .map(column ->
                        column.getName() + " " + column.getType().replaceAll("\\b(var)?char\\(\\d+\\)", "string"))
                .collect(joining(", "));
    }
}
