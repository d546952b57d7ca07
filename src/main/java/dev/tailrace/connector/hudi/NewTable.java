package dev.tailrace.connector.hudi;

import com.google.common.base.Strings;
import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.lake.Locations;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.core.fs.Path;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** Creates a table, whole or not at all. */
final class NewTable {
    private NewTable() {}

    static HoodieTableMetaClient createIfMissing(HudiTable table) throws IOException {
        HadoopStorageConfiguration storage = HudiStorage.configuration();
        Optional<HoodieTableMetaClient> stored = HudiStorage.open(table, storage);
        if (stored.isPresent()) {
            return stored.get();
        }
        create(table, storage);
        return HudiStorage.open(table, storage).orElseThrow();
    }

    private static void create(HudiTable table, HadoopStorageConfiguration storage) throws IOException {
        // Hudi writes its properties in place, and could never open a table whose creation was cut short.
        Path draft = new Path(table.location(), Locations.WORK + "/draft");
        draft.getFileSystem().delete(draft, true);
        describe(table, storage, draft);
        // Another program's attempt may have left empty directories.
        Path home = HudiStorage.homeOf(table);
        home.getFileSystem().delete(home, true);
        Directories.rename(new Path(draft, home.getName()), home);
    }

    private static void describe(HudiTable table, HadoopStorageConfiguration storage, Path place) throws IOException {
        HoodieTableMetaClient.newTableBuilder()
                .setTableType(table.tableType())
                .setTableName(table.name())
                .setTableCreateSchema(
                        AvroTypes.schemaOf(table.name(), table.type()).toString())
                .setRecordKeyFields(String.join(",", table.key()))
                .setPartitionFields(String.join(",", table.partitionKeys()))
                .setKeyGeneratorType(keyGeneratorOf(table))
                .setRecordMergeMode(
                        table.precombine().isEmpty()
                                ? RecordMergeMode.COMMIT_TIME_ORDERING
                                : RecordMergeMode.EVENT_TIME_ORDERING)
                .setOrderingFields(Strings.emptyToNull(table.precombine()))
                .setHiveStylePartitioningEnable(true)
                .setUrlEncodePartitioning(true)
                // Commits are ordered by their times, and a local clock goes back every autumn.
                .setCommitTimezone(HoodieTimelineTimeZone.UTC)
                .initTable(storage, place.toString());
    }

    private static String keyGeneratorOf(HudiTable table) {
        if (table.partitionKeys().isEmpty()) {
            return "NON_PARTITION";
        }
        return table.key().size() == 1 && table.partitionKeys().size() == 1 ? "SIMPLE" : "COMPLEX";
    }
}
