package dev.tailrace.connector.hudi;

import dev.tailrace.connector.lake.DirectoryRegister;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.table.TableContexts;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hudi.common.model.HoodieTableType;

/**
 * A {@code hudi} table as a script declares it.
 *
 * @param key the record key's columns, which only a table that is written must have
 * @param precombine the column that decides between two rows of a key; empty where the later one wins
 */
public record HudiTable(
        String name,
        RowType type,
        List<String> key,
        List<String> partitionKeys,
        String precombine,
        boolean updating,
        Configuration options)
        implements Serializable {
    /** For a changelog, the order of the log wins over any precombine field. */
    public static HudiTable of(ObjectIdentifier id, ResolvedCatalogTable table, boolean updating) {
        Configuration options = Configuration.fromMap(table.getOptions());
        String precombine = updating ? "" : options.get(HudiOptions.PRECOMBINE);
        return new HudiTable(
                id.getObjectName(),
                (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType(),
                HudiOptions.names(table, HudiOptions.RECORD_KEY),
                HudiOptions.partitionKeys(table),
                precombine.equals("no_precombine") ? "" : precombine,
                updating,
                options);
    }

    static HudiTable checked(DynamicTableFactory.Context context) {
        HudiOptions.check(TableContexts.options(context));
        HudiTable table = of(context.getObjectIdentifier(), context.getCatalogTable(), false);
        Stream.of(table.key(), table.partitionKeys(), List.of(table.precombine()))
                .flatMap(List::stream)
                .forEach(column -> HudiOptions.require(
                        column.isEmpty() || table.type().getFieldIndex(column) >= 0,
                        "the options name the column `%s`, which the table does not have".formatted(column)));
        Object unused = List.of(
                table.location(),
                AvroTypes.schemaOf(table.name(), table.type()),
                new PartitionPaths(table.type(), table.partitionKeys()));
        return table;
    }

    public Path location() {
        return Locations.of(options.get(HudiOptions.PATH));
    }

    public Output output() {
        return DirectoryRegister.outputOf("Hudi table", name, location(), false);
    }

    /** Empty unless it is synced to one. */
    public Optional<String> metastore() {
        return Optional.of(options.get(HudiOptions.METASTORE)).filter(address -> options.get(HudiOptions.SYNCS));
    }

    HoodieTableType tableType() {
        return options.get(HudiOptions.TYPE);
    }

    @Override
    public String toString() {
        return "the Hudi table " + name;
    }
}
