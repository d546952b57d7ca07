package dev.tailrace.connector.hudi;

import dev.tailrace.connector.io.Directories;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.util.HadoopUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** Hudi's way to a table's files. */
final class HudiStorage {
    static {
        HudiGlobals.set();
    }

    private HudiStorage() {}

    /** With the cluster's settings from HADOOP_CONF_DIR. */
    static HadoopStorageConfiguration configuration() {
        org.apache.hadoop.conf.Configuration hadoop =
                HadoopUtils.getHadoopConfiguration(new org.apache.flink.configuration.Configuration());
        // The older structure cannot hold a NULL in an array.
        hadoop.setBoolean("parquet.avro.write-old-list-structure", false);
        hadoop.setClass("fs.file.impl", LocalFiles.class, FileSystem.class);
        return new HadoopStorageConfiguration(hadoop);
    }

    /** Empty if there is no table yet. */
    static Optional<HoodieTableMetaClient> open(HudiTable table, HadoopStorageConfiguration storage)
            throws IOException {
        if (!holdsFiles(homeOf(table))) {
            return Optional.empty();
        }
        // While Hudi replaces the file, it reads a backup whose name starts the same.
        if (Directories.children(homeOf(table)).stream()
                .noneMatch(file -> file.getPath().getName().startsWith(HoodieTableConfig.HOODIE_PROPERTIES_FILE))) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s has a timeline, but no hoodie.properties".formatted(table),
                    "put that file back, or write to a new 'path'");
        }
        return Optional.of(HoodieTableMetaClient.builder()
                .setConf(storage)
                .setBasePath(table.location().toString())
                .build());
    }

    /** Where its properties and its timeline lie. */
    static Path homeOf(HudiTable table) {
        return new Path(table.location(), HoodieTableMetaClient.METAFOLDER_NAME);
    }

    private static boolean holdsFiles(Path directory) throws IOException {
        for (FileStatus child : Directories.children(directory)) {
            if (!child.isDir() || holdsFiles(child.getPath())) {
                return true;
            }
        }
        return false;
    }
}
