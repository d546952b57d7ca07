package dev.tailrace.connector.hudi;

import dev.tailrace.connector.lake.HiveTypes;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.problem.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;

/** Keeps a Hudi table's entries in a metastore, as Hudi's own sync tool names them. */
final class HiveSync {
    private static final String HUDI_HADOOP = "org.apache.hudi.hadoop.";

    private final HudiTable table;

    HiveSync(HudiTable table) {
        this.table = table;
    }

    /** Creates those that are missing, and gives the others the script's columns. */
    List<Table> entriesIn(Metastore metastore) {
        return entries().stream().map(wanted -> sync(wanted, metastore)).toList();
    }

    private Table sync(Table wanted, Metastore metastore) {
        Table found = metastore.createIfMissing(wanted);
        if (!Metastore.isAt(found, table.location())) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "the metastore has the table %s in %s, and the script in %s"
                            .formatted(found.getTableName(), found.getSd().getLocation(), table.location()),
                    "choose another 'hive_sync.table', or drop that one");
        }
        if (!found.getSd().getCols().equals(wanted.getSd().getCols())) {
            found.getSd().setCols(wanted.getSd().getCols());
            metastore.alter(found);
        }
        return found;
    }

    private List<Table> entries() {
        String name = Optional.of(table.options().get(HudiOptions.SYNC_TABLE))
                .filter(given -> !given.isEmpty())
                .orElse(table.name());
        return table.tableType() == HoodieTableType.COPY_ON_WRITE
                ? List.of(entry(name, "HoodieParquetInputFormat", false))
                : List.of(
                        entry(name + "_ro", "HoodieParquetInputFormat", true),
                        entry(name + "_rt", "realtime.HoodieParquetRealtimeInputFormat", false));
    }

    private Table entry(String name, String inputFormat, boolean readOptimized) {
        List<FieldSchema> columns = Stream.concat(
                        HoodieRecord.HOODIE_META_COLUMNS.stream()
                                .map(column -> new FieldSchema(column, "string", null)),
                        HiveTypes.columns(
                                table.type(), column -> !table.partitionKeys().contains(column))
                                .stream())
                .toList();
        if (!table.options().get(HudiOptions.SYNC_TIMESTAMPS)) {
            columns.forEach(column -> column.setType(column.getType().replaceAll("\\btimestamp\\b(?!:)", "bigint")));
        }
        StorageDescriptor storage = Metastore.parquet(table.location(), columns);
        storage.setInputFormat(HUDI_HADOOP + inputFormat);
        storage.getSerdeInfo().putToParameters("path", table.location().toString());
        storage.getSerdeInfo().putToParameters("hoodie.query.as.ro.table", String.valueOf(readOptimized));
        return Metastore.describe(
                table.options().get(HudiOptions.SYNC_DATABASE),
                name,
                storage,
                HiveTypes.columns(table.type(), table.partitionKeys()),
                Map.of());
    }
}
