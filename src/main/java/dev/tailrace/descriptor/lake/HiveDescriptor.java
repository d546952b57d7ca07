package dev.tailrace.descriptor.lake;

import dev.tailrace.connector.hive.HiveSink;
import dev.tailrace.connector.hive.HiveSource;
import dev.tailrace.connector.hive.HiveTable;
import dev.tailrace.connector.hive.Listings;
import dev.tailrace.connector.hive.MetastoreTables;
import dev.tailrace.connector.hive.Rewrite;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.Problem;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.util.function.BiConsumerWithException;

/** {@code hive}. */
public final class HiveDescriptor implements Descriptor {
    private final Settings.Lake lake;
    private final Listings listings;

    public HiveDescriptor(Settings.Lake lake, Listings listings) {
        this.lake = lake;
        this.listings = listings;
    }

    /** Empty for another connector's table. */
    public static Optional<HiveTable> tableOf(PlannedTable table) {
        return table.descriptor() instanceof HiveDescriptor ? Optional.of(hive(table)) : Optional.empty();
    }

    /** Whether a table that the script defines may also be in the metastore. */
    public static boolean describes(CatalogBaseTable table) {
        return HiveTable.CONNECTOR.equals(table.getOptions().get("connector"));
    }

    @Override
    public Map<String, String> withDefaults(ObjectIdentifier table, Map<String, String> written) {
        return HiveTable.withDefaults(table, written, lake.warehouse(), lake.metastore());
    }

    @Override
    public DynamicTableSource source(DynamicTableFactory.Context table) {
        return HiveSource.of(table, listings);
    }

    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return HiveSink.of(table);
    }

    /** Not its location, which moves with the warehouse. */
    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("hive", table.id().toObjectPath().getFullName(), table.option(HiveTable.PATH));
    }

    @Override
    public List<Output> outputs(PlannedTable sink) {
        return List.of(hive(sink).output());
    }

    @Override
    public List<Problem> check(Tables tables) {
        return tables.askEachSink(table -> {
            HiveTable hive = hive(table);
            return Stream.concat(
                            LakeChecks.attempt(table, hive.location(), () -> LakeChecks.checkWritable(hive.location())),
                            LakeChecks.attempt(table, hive.location(), () -> inMetastore(hive, MetastoreTables::check)))
                    .toList();
        });
    }

    /** Also finishes a merge that was killed. */
    @Override
    public List<Problem> createMissing(Tables tables) {
        return tables.askEachSink(table -> {
            HiveTable hive = hive(table);
            return LakeChecks.attempt(table, hive.location(), () -> {
                        Rewrite.recover(hive);
                        inMetastore(hive, MetastoreTables::register);
                    })
                    .toList();
        });
    }

    @Override
    public boolean needsLakeJars() {
        return true;
    }

    private static HiveTable hive(PlannedTable table) {
        return HiveTable.of(table.id(), table.table());
    }

    private static void inMetastore(HiveTable hive, BiConsumerWithException<HiveTable, Metastore, IOException> step)
            throws IOException {
        if (hive.metastore().isPresent()) {
            try (Metastore metastore = new Metastore(hive.metastore().get())) {
                step.accept(hive, metastore);
            }
        }
    }
}
