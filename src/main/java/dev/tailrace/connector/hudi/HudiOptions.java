package dev.tailrace.connector.hudi;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.hudi.common.model.HoodieTableType;

/** The options of a {@code hudi} table, under the names and defaults of Hudi's own Flink connector. */
public final class HudiOptions {
    public static final String CONNECTOR = "hudi";
    public static final ConfigOption<String> RECORD_KEY = text("hoodie.datasource.write.recordkey.field", "");

    enum Query {
        SNAPSHOT,
        READ_OPTIMIZED
    }

    private enum Operation {
        UPSERT
    }

    private enum SyncMode {
        HMS
    }

    static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();
    static final ConfigOption<HoodieTableType> TYPE =
            ConfigOptions.key("table.type").enumType(HoodieTableType.class).defaultValue(HoodieTableType.COPY_ON_WRITE);
    static final ConfigOption<String> PARTITION_FIELDS = text("hoodie.datasource.write.partitionpath.field", "");
    static final ConfigOption<String> PRECOMBINE = text("write.precombine.field", "")
            .withFallbackKeys("precombine.field", "ordering.fields", "hoodie.datasource.write.precombine.field");
    static final ConfigOption<Integer> BUCKETS = number("hoodie.bucket.index.num.buckets", 4);
    static final ConfigOption<String> CODEC = text("hoodie.parquet.compression.codec", "snappy");
    static final ConfigOption<Integer> RATE_LIMIT = number("write.rate.limit", 0);
    static final ConfigOption<Double> WRITE_MEBIBYTES =
            ConfigOptions.key("write.task.max.size").doubleType().defaultValue(1024.0);
    static final ConfigOption<Boolean> COMPACTS = flag("compaction.async.enabled", true);
    static final ConfigOption<Integer> COMMITS_PER_COMPACTION = number("compaction.delta_commits", 5);
    static final ConfigOption<Integer> MERGE_MEBIBYTES = number("compaction.max_memory", 100);
    static final ConfigOption<Integer> RETAINED_COMMITS = number("clean.retain_commits", 30);
    static final ConfigOption<Query> QUERY = ConfigOptions.key("hoodie.datasource.query.type")
            .enumType(Query.class)
            .defaultValue(Query.SNAPSHOT);
    static final ConfigOption<Boolean> STREAMS = flag("read.streaming.enabled", false);
    static final ConfigOption<Integer> CHECK_SECONDS =
            number("read.streaming.check-interval", 3).withFallbackKeys("read.streaming.check.interval");
    static final ConfigOption<String> START_COMMIT = text("read.start-commit", "earliest");
    static final ConfigOption<Boolean> SYNCS = flag("hive_sync.enable", false).withFallbackKeys("hive_sync.enabled");
    static final ConfigOption<String> METASTORE = text("hive_sync.metastore.uris", "");
    static final ConfigOption<String> SYNC_DATABASE = text("hive_sync.db", "default");
    static final ConfigOption<String> SYNC_TABLE = text("hive_sync.table", "");
    static final ConfigOption<Boolean> SYNC_TIMESTAMPS = flag("hive_sync.support_timestamp", true);

    private static final List<ConfigOption<Integer>> POSITIVE =
            List.of(BUCKETS, COMMITS_PER_COMPACTION, MERGE_MEBIBYTES, RETAINED_COMMITS, CHECK_SECONDS);
    private static final List<ConfigOption<?>> OTHERS = List.of(
            RECORD_KEY,
            TYPE,
            PARTITION_FIELDS,
            PRECOMBINE,
            CODEC,
            RATE_LIMIT,
            WRITE_MEBIBYTES,
            COMPACTS,
            QUERY,
            STREAMS,
            START_COMMIT,
            SYNCS,
            METASTORE,
            SYNC_DATABASE,
            SYNC_TABLE,
            SYNC_TIMESTAMPS,
            text("connector", ""),
            ConfigOptions.key("write.operation").enumType(Operation.class).noDefaultValue(),
            ConfigOptions.key("hive_sync.mode").enumType(SyncMode.class).noDefaultValue());

    /** docs/hudi.md says why. */
    private static final List<String> WITHOUT_EFFECT = List.of(
            "archive.max_commits",
            "archive.min_commits",
            "changelog.enabled",
            "clean.async.enabled",
            "compaction.delta_seconds",
            "compaction.schedule.enabled",
            "compaction.tasks",
            "compaction.trigger.strategy",
            "hive_sync.jdbc_url",
            "hive_sync.password",
            "hive_sync.username",
            "hoodie.datasource.write.hive_style_partitioning",
            "hoodie.parquet.max.file.size",
            "index.bootstrap.enabled",
            "index.global.enabled",
            "index.state.ttl",
            "index.type",
            "metadata.enabled",
            "read.streaming.skip_compaction",
            "read.tasks",
            "write.batch.size",
            "write.bucket_assign.tasks",
            "write.index_bootstrap.tasks",
            "write.tasks");

    private HudiOptions() {}

    public static Map<String, String> withDefaults(Map<String, String> written, Optional<String> metastore) {
        Map<String, String> options = new HashMap<>(written);
        metastore.ifPresent(address -> options.putIfAbsent(METASTORE.key(), address));
        return options;
    }

    /** As in Hudi, a PRIMARY KEY goes before the option. */
    public static List<String> recordKey(ResolvedCatalogTable table) {
        return table.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElseGet(() -> names(table, RECORD_KEY));
    }

    public static List<String> partitionKeys(ResolvedCatalogTable table) {
        return table.isPartitioned() ? table.getPartitionKeys() : names(table, PARTITION_FIELDS);
    }

    static List<String> names(ResolvedCatalogTable table, ConfigOption<String> option) {
        return Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(Configuration.fromMap(table.getOptions()).get(option));
    }

    static void check(Map<String, String> written) {
        Configuration options = Configuration.fromMap(written);
        Set<ConfigOption<?>> optional = new HashSet<>(OTHERS);
        optional.addAll(POSITIVE);
        WITHOUT_EFFECT.forEach(key -> optional.add(text(key, "")));
        FactoryUtil.validateFactoryOptions(Set.of(PATH), optional, options);
        Set<String> keys = new HashSet<>(Set.of(PATH.key()));
        for (ConfigOption<?> option : optional) {
            keys.add(option.key());
            option.fallbackKeys().forEach(older -> keys.add(older.getKey()));
        }
        FactoryUtil.validateUnconsumedKeys(CONNECTOR, written.keySet(), keys);
        for (ConfigOption<Integer> option : POSITIVE) {
            if (options.get(option) < 1) {
                throw new ValidationException(
                        "'%s' is %d, and must be at least 1".formatted(option.key(), options.get(option)));
            }
        }
        require(
                options.get(START_COMMIT).matches("(?i)earliest|\\d{14}(\\d{3})?"),
                "'read.start-commit' must be 'earliest', or a time in UTC as yyyyMMddHHmmss");
        require(
                options.get(CODEC).matches("(?i)snappy|gzip|zstd|uncompressed"),
                "'hoodie.parquet.compression.codec' must be snappy, gzip, zstd or uncompressed");
        require(
                !options.get(SYNCS) || options.get(METASTORE).startsWith("thrift://"),
                "'hive_sync.enable' needs thrift://host:port in 'hive_sync.metastore.uris', or in TAILRACE_HIVE_METASTORE");
    }

    static void require(boolean holds, String message) {
        if (!holds) {
            throw new ValidationException(message);
        }
    }

    private static ConfigOption<String> text(String key, String fallback) {
        return ConfigOptions.key(key).stringType().defaultValue(fallback);
    }

    private static ConfigOption<Integer> number(String key, int fallback) {
        return ConfigOptions.key(key).intType().defaultValue(fallback);
    }

    private static ConfigOption<Boolean> flag(String key, boolean fallback) {
        return ConfigOptions.key(key).booleanType().defaultValue(fallback);
    }
}
