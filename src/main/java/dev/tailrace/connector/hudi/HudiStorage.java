package dev.tailrace.connector.hudi;

import java.util.Optional;
import org.apache.flink.runtime.util.HadoopUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.exception.TableNotFoundException;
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
    static Optional<HoodieTableMetaClient> open(HudiTable table, HadoopStorageConfiguration storage) {
        try {
            return Optional.of(HoodieTableMetaClient.builder()
                    .setConf(storage)
                    .setBasePath(table.location().toString())
                    .build());
        } catch (TableNotFoundException e) {
            return Optional.empty();
        }
    }
}
