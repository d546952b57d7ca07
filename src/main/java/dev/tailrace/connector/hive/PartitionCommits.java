package dev.tailrace.connector.hive;

import com.google.common.base.Splitter;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.connector.lake.PartitionPaths;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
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
    private final Set<String> registered = new HashSet<>();

    PartitionCommits(HiveTable table) {
        this.table = table;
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
        List<String> unknown = partitions.stream()
                .filter(partition -> !partition.isEmpty() && !registered.contains(partition))
                .toList();
        if (table.metastore().isPresent() && !unknown.isEmpty()) {
            try (Metastore metastore = new Metastore(table.metastore().get())) {
                metastore.addPartitions(metastore.createIfMissing(table.entry()), unknown);
            }
            registered.addAll(unknown);
        }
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
