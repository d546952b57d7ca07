package dev.tailrace.connector.kafka;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The options of a Kafka table: the user's own, over the settings' client properties, over our defaults. */
public final class KafkaOptions {
    public static final String CONNECTOR = "kafka";
    public static final String UPSERT_CONNECTOR = "upsert-kafka";
    static final String PROPERTIES = "properties.";
    static final String STARTUP_MODE = "scan.startup.mode";

    private KafkaOptions() {}

    public static boolean isKafka(Map<String, String> options) {
        return CONNECTOR.equals(options.get("connector")) || isUpsert(options);
    }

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

    static Map<String, String> forReading(Map<String, String> written) {
        Map<String, String> options = withClientProperties(
                written,
                Map.of(
                        "isolation.level", "read_committed",
                        "auto.offset.reset", "earliest",
                        // A reader must not create a topic ahead of its writer, which knows the right settings.
                        "allow.auto.create.topics", "false"));
        options.remove(KafkaSinkFactory.ENVELOPE);
        options.remove("value." + KafkaSinkFactory.ENVELOPE);
        if (isUpsert(options)) {
            options.remove(STARTUP_MODE);
        } else if (!options.containsKey(PROPERTIES + "group.id")) {
            options.putIfAbsent(STARTUP_MODE, "earliest-offset");
        }
        return options;
    }

    static Map<String, String> forWriting(Map<String, String> written) {
        Map<String, String> options = withClientProperties(
                written,
                Map.of(
                        // The most that a broker allows by default. The connector's own default is refused.
                        "transaction.timeout.ms", "900000",
                        "compression.type", "lz4",
                        "batch.size", "262144"));
        options.putIfAbsent("sink.delivery-guarantee", "exactly-once");
        // The alternative makes a new transactional id every second, and brokers remember each for a week.
        options.putIfAbsent("sink.transaction-naming-strategy", "POOLING");
        return options;
    }
}
