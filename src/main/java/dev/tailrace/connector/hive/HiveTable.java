package dev.tailrace.connector.hive;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tailrace.connector.lake.DirectoryRegister;
import dev.tailrace.connector.lake.HiveTypes;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.table.TableContexts;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.table.FileSystemTableFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.hive.metastore.api.Table;

/** A {@code hive} table, with the defaults that {@link #withDefaults} gives its options. */
public record HiveTable(ObjectIdentifier id, RowType type, List<String> partitionKeys, Map<String, String> options)
        implements Serializable {
    public static final String CONNECTOR = "hive";
    public static final String PATH = "path";

    private static final String LOCATION = "tailrace.location";
    private static final String METASTORE = "tailrace.metastore";

    public static Map<String, String> withDefaults(
            ObjectIdentifier id, Map<String, String> written, String warehouse, Optional<String> metastore) {
        Map<String, String> options = new HashMap<>(written);
        String database = databaseOf(id.toObjectPath()).equals("default")
                ? ""
                : directoryName(databaseOf(id.toObjectPath())) + ".db/";
        options.put(
                LOCATION,
                Locations.of(
                                written.containsKey(PATH)
                                        ? written.get(PATH)
                                        : warehouse + "/" + database + directoryName(id.getObjectName()))
                        .toString());
        options.compute(METASTORE, (key, ignored) -> metastore.orElse(null));
        options.putIfAbsent("parquet.compression", "SNAPPY");
        return options;
    }

    public static HiveTable of(ObjectIdentifier id, ResolvedCatalogTable table) {
        return new HiveTable(
                id,
                (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType(),
                table.getPartitionKeys(),
                table.getOptions());
    }

    /** Hive takes any property, so only those that look like the filesystem connector's are checked, by that connector. */
    static HiveTable checked(DynamicTableFactory.Context context) {
        HiveTable table = of(context.getObjectIdentifier(), context.getCatalogTable());
        Map<String, String> stock = new HashMap<>(Maps.filterKeys(
                table.options(), key -> key.matches("(sink|partition|compaction)\\..*|auto-compaction")));
        stock.putAll(Map.of("format", "parquet", PATH, table.location().toString()));
        new FileSystemTableFactory().createDynamicTableSink(TableContexts.withOptions(context, stock));
        PartitionCommits.check(table);
        HiveTypes.nameOf(table.type());
        return table;
    }

    /** Flink's default database is Hive's. */
    public static String databaseOf(ObjectPath id) {
        return id.getDatabaseName().equals(TableConfigOptions.TABLE_DATABASE_NAME.defaultValue())
                ? "default"
                : id.getDatabaseName();
    }

    private static String directoryName(String name) {
        if (!name.matches("\\w+")) {
            throw new ValidationException("`%s` is not a Hive name, which takes letters, digits and _".formatted(name));
        }
        return name.toLowerCase(Locale.ROOT);
    }

    public Path location() {
        return new Path(requireNonNull(options.get(LOCATION)));
    }

    public Optional<String> metastore() {
        return Optional.ofNullable(options.get(METASTORE));
    }

    public Output output() {
        return DirectoryRegister.outputOf("Hive table", id.getObjectName(), location(), true);
    }

    /** Its entry in a metastore. */
    public Table entry() {
        return Metastore.describe(
                databaseOf(id.toObjectPath()),
                id.getObjectName(),
                Metastore.parquet(location(), HiveTypes.columns(type, name -> !partitionKeys.contains(name))),
                HiveTypes.columns(type, partitionKeys),
                Maps.filterKeys(options, key -> !key.matches("connector|path|tailrace\\..*")));
    }

    Configuration settings() {
        return Configuration.fromMap(options);
    }

    org.apache.hadoop.conf.Configuration parquetSettings() {
        org.apache.hadoop.conf.Configuration parquet = new org.apache.hadoop.conf.Configuration(false);
        Maps.filterKeys(options, key -> key.startsWith("parquet.")).forEach(parquet::set);
        return parquet;
    }

    /** Hive keeps names in lower case, also in files and directories. */
    RowType storedType() {
        return RowType.of(
                type.getChildren().toArray(LogicalType[]::new),
                type.getFieldNames().stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .toArray(String[]::new));
    }

    List<String> storedPartitionKeys() {
        return partitionKeys.stream().map(key -> key.toLowerCase(Locale.ROOT)).toList();
    }

    @Override
    public String toString() {
        return "the Hive table " + id.getObjectName();
    }
}
