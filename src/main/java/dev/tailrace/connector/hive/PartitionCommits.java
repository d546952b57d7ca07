package dev.tailrace.connector.hive;

import com.google.common.base.Splitter;
import dev.tailrace.connector.lake.MetastorePartitions;
import dev.tailrace.connector.lake.PartitionPaths;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.flink.connector.file.table.FileSystemConnectorOptions;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.ValidationException;

/** Tells readers that partitions are there: through the metastore, and with a success file if the table asks for one. */
final class PartitionCommits {
    private static final List<String> POLICIES =
            List.of(PartitionCommitPolicy.METASTORE, PartitionCommitPolicy.SUCCESS_FILE);

    private final HiveTable table;
    private final MetastorePartitions registrations;

    PartitionCommits(HiveTable table) {
        this.table = table;
        this.registrations = new MetastorePartitions(
                table.metastore(), metastore -> List.of(metastore.createIfMissing(table.entry())));
    }

    static void check(HiveTable table) {
        PartitionPaths unused = new PartitionPaths(table.type(), table.partitionKeys());
        for (String policy : policies(table)) {
            if (!POLICIES.contains(policy)) {
                throw new ValidationException("'sink.partition-commit.policy.kind' has '%s', and takes only %s"
                        .formatted(policy, String.join(" and ", POLICIES)));
            }
        }
    }

    /** Doing it again is harmless. */
    void commit(Collection<String> partitions) throws IOException {
        registrations.registerNew(partitions);
        if (policies(table).contains(PartitionCommitPolicy.SUCCESS_FILE)) {
            for (String partition : partitions) {
                Path file = new Path(
                        table.location() + "/" + partition,
                        table.settings().get(FileSystemConnectorOptions.SINK_PARTITION_COMMIT_SUCCESS_FILE_NAME));
                file.getFileSystem()
                        .create(file, FileSystem.WriteMode.OVERWRITE)
                        .close();
            }
        }
    }

    private static List<String> policies(HiveTable table) {
        return Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(table.settings()
                        .get(FileSystemConnectorOptions.SINK_PARTITION_COMMIT_POLICY_KIND, "")
                        .toLowerCase(Locale.ROOT));
    }
}
