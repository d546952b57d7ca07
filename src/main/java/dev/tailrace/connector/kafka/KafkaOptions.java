package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DelegatingConfiguration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The options of a Kafka table: the user's own, over the settings' client properties, over our defaults. */
public final class KafkaOptions {
    public static final String CONNECTOR = "kafka";
    public static final String UPSERT_CONNECTOR = "upsert-kafka";

    /** The producer's whole buffer is 32 MiB. */
    public static final int LARGEST_MESSAGE = 30 << 20;

    static final String DEFAULT_PREFIX = "tailrace";
    static final String PROPERTIES = "properties.";
    static final String STARTUP_MODE = "scan.startup.mode";

    private KafkaOptions() {}

    static boolean isUpsert(Map<String, String> options) {
        return UPSERT_CONNECTOR.equals(options.get("connector"));
    }

    public static List<String> topics(Map<String, String> options) {
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(options.getOrDefault("topic", ""));
    }

    public static Map<String, String> clientProperties(Map<String, String> options) {
        return options.entrySet().stream()
                .filter(option -> option.getKey().startsWith(PROPERTIES))
                .collect(toMap(option -> option.getKey().substring(PROPERTIES.length()), Map.Entry::getValue));
    }

    public static Map<String, String> withClientProperties(
            Map<String, String> options, Map<String, String> properties) {
        Map<String, String> merged = new HashMap<>(options);
        properties.forEach((key, value) -> merged.putIfAbsent(PROPERTIES + key, value));
        return merged;
    }

    /** Empty for a sink that uses no transactions. */
    public static Optional<Duration> transactionTimeout(Map<String, String> sink) {
        Map<String, String> options = forWriting(sink);
        return Optional.ofNullable(Longs.tryParse(requireNonNull(options.get(PROPERTIES + "transaction.timeout.ms"))))
                .filter(millis -> "exactly-once".equalsIgnoreCase(options.get("sink.delivery-guarantee")))
                .map(Duration::ofMillis);
    }

    /** What the ids of a sink's transactions, and its groups, start with. */
    public static String transactionPrefix(Map<String, String> sink) {
        return sink.getOrDefault("sink.transactional-id-prefix", DEFAULT_PREFIX) + "-";
    }

    /** Whether a sink reuses its transactional ids, for which it must list the open ones. */
    public static boolean poolsTransactions(Map<String, String> sink) {
        return "POOLING".equalsIgnoreCase(forWriting(sink).get("sink.transaction-naming-strategy"));
    }

    /** Whether a sink leaves the choice of a message's partition to its key. */
    public static boolean partitionsByKey(Map<String, String> sink) {
        return sink.getOrDefault("sink.partitioner", "default").equals("default")
                && !sink.containsKey(PROPERTIES + "partitioner.class");
    }

    public static boolean isChangelog(Map<String, String> options) {
        return isUpsert(options) || isChangelogFormat(options.getOrDefault(valuePrefix(options) + "format", ""));
    }

    static boolean isChangelogFormat(String format) {
        return format.matches("(changelog|debezium|canal|maxwell|ogg)-.*");
    }

    /** Whether a source with no state is meant to get all of its topic, and not what follows a chosen place. */
    public static boolean readsFromTheStart(Map<String, String> source) {
        String mode = forReading(source).getOrDefault(STARTUP_MODE, "group-offsets");
        return mode.equalsIgnoreCase("earliest-offset")
                || (mode.equalsIgnoreCase("group-offsets")
                        && !"latest".equalsIgnoreCase(source.get(PROPERTIES + "auto.offset.reset")));
    }

    /** What the options of the value's format start with. */
    static String valuePrefix(Map<String, String> options) {
        return options.containsKey("format") ? "" : "value.";
    }

    /** Those of the key's or the value's format, without their prefix. */
    static ReadableConfig ofFormat(Map<String, String> options, String prefix) {
        return new DelegatingConfiguration(
                Configuration.fromMap(options), prefix + options.get(prefix + "format") + ".");
    }

    static Map<String, String> forReading(Map<String, String> written) {
        Map<String, String> options = withClientProperties(
                written,
                Map.of(
                        // Where a new group starts. A running reader never resets.
                        "auto.offset.reset", "earliest",
                        // A reader must not create a topic ahead of its writer, which knows the right settings.
                        "allow.auto.create.topics", "false"));
        options.put(PROPERTIES + "isolation.level", "read_committed");
        options.putIfAbsent("scan.topic-partition-discovery.interval", "10s");
        options.remove(valuePrefix(options) + KafkaSinkFactory.ENVELOPE);
        if (isUpsert(options) || !options.containsKey(PROPERTIES + "group.id")) {
            options.putIfAbsent(STARTUP_MODE, "earliest-offset");
        }
        return options;
    }

    /** A consumer of committed bytes that fails at a gap. */
    static Map<String, String> forConsumer(Map<String, String> clientProperties) {
        Map<String, String> properties = new HashMap<>(clientProperties);
        properties.putAll(Map.of(
                "isolation.level", "read_committed",
                "auto.offset.reset", "none",
                "enable.auto.commit", "false",
                "allow.auto.create.topics", "false",
                "key.deserializer", ByteArrayDeserializer.class.getName(),
                "value.deserializer", ByteArrayDeserializer.class.getName()));
        BrokerProbe.skipSilentBrokers(properties);
        properties.putIfAbsent("client.id.prefix", "tailrace");
        properties.putIfAbsent("commit.offsets.on.checkpoint", String.valueOf(properties.containsKey("group.id")));
        return properties;
    }

    static Map<String, String> forWriting(Map<String, String> written) {
        Map<String, String> options = withClientProperties(
                written,
                Map.of(
                        // The most that a broker allows by default. The connector's own default is refused.
                        "transaction.timeout.ms",
                        "900000",
                        "compression.type",
                        "lz4",
                        "max.request.size",
                        String.valueOf(LARGEST_MESSAGE + (1 << 20)),
                        "batch.size",
                        "262144",
                        // A transaction is often told to wait a moment for the one before it.
                        "retry.backoff.ms",
                        "5",
                        "register.producer.metrics",
                        "false"));
        options.putIfAbsent("sink.delivery-guarantee", "exactly-once");
        // The alternative makes a new transactional id every second, and brokers remember each for a week.
        options.putIfAbsent("sink.transaction-naming-strategy", "POOLING");
        return options;
    }
}
