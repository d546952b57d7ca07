package dev.tailrace.connector.hudi;

import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.configuration.Configuration;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;

/** The configuration of Hudi's write client. */
final class WriteSettings {
    /** A log block is held in memory, by its writer and by its readers. */
    private static final int LOG_BLOCK_BYTES = 8 << 20;

    private static final int ROW_GROUP_BYTES = 32 << 20;

    private WriteSettings() {}

    static HoodieWriteConfig of(HudiTable table, HoodieTableMetaClient stored, Path scratch) {
        Configuration options = table.options();
        int retained = options.get(HudiOptions.RETAINED_COMMITS);
        Properties properties = new Properties();
        properties.putAll(stored.getTableConfig().getProps());
        properties.putAll(MergeSettings.of(table, scratch));
        properties.putAll(Map.ofEntries(
                Map.entry(
                        "hoodie.write.record.merge.mode",
                        stored.getTableConfig().getRecordMergeMode().name()),
                // No index is asked, since a key's file follows from its hash.
                Map.entry("hoodie.index.type", "INMEMORY"),
                Map.entry("hoodie.metadata.enable", "false"),
                Map.entry("hoodie.embed.timeline.server", "false"),
                Map.entry("hoodie.write.markers.type", "DIRECT"),
                Map.entry("hoodie.write.record.positions", "false"),
                Map.entry("hoodie.write.ignore.failed", "false"),
                Map.entry("hoodie.write.lock.provider", InProcessLockProvider.class.getName()),
                Map.entry("hoodie.parquet.compression.codec", options.get(HudiOptions.CODEC)),
                Map.entry("hoodie.parquet.block.size", String.valueOf(ROW_GROUP_BYTES)),
                Map.entry("hoodie.parquet.bloom.filter.enabled", "false"),
                Map.entry("hoodie.logfile.data.block.max.size", String.valueOf(LOG_BLOCK_BYTES)),
                // TableServices runs these.
                Map.entry("hoodie.clean.automatic", "false"),
                Map.entry("hoodie.archive.automatic", "false"),
                Map.entry(
                        "hoodie.compact.inline.max.delta.commits",
                        String.valueOf(options.get(HudiOptions.COMMITS_PER_COMPACTION))),
                Map.entry("hoodie.clean.commits.retained", String.valueOf(retained)),
                Map.entry("hoodie.keep.min.commits", String.valueOf(retained + 10)),
                Map.entry("hoodie.keep.max.commits", String.valueOf(retained + 20))));
        return HoodieWriteConfig.newBuilder()
                .withEngineType(EngineType.JAVA)
                .withProperties(properties)
                .withPath(table.location().toString())
                .forTable(stored.getTableConfig().getTableName())
                .withSchema(AvroTypes.schemaOf(stored.getTableConfig().getTableName(), table.type())
                        .toString())
                .build();
    }
}
