package dev.tailrace.connector.kafka;

import dev.tailrace.connector.json.JsonDecodingFormat;
import dev.tailrace.connector.json.JsonShape;
import dev.tailrace.connector.table.TableContexts;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.streaming.connectors.kafka.config.BoundedMode;
import org.apache.flink.streaming.connectors.kafka.config.StartupMode;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSource;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicTableFactory;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Lets the stock factory check and parse a source's options, and makes our source from the result. */
public final class KafkaSourceFactory extends KafkaDynamicTableFactory {
    private static final String IGNORE_PARSE_ERRORS = ".ignore-parse-errors";

    private final Map<String, String> options;
    private final KafkaTableSource.Reading reading;

    private KafkaSourceFactory(Map<String, String> options, KafkaTableSource.Reading reading) {
        this.options = options;
        this.reading = reading;
    }

    public static DynamicTableSource create(DynamicTableFactory.Context context) {
        Map<String, String> options = KafkaOptions.forReading(TableContexts.options(context));
        String prefix = KafkaOptions.valuePrefix(options);
        String format = options.getOrDefault(prefix + "format", "");
        boolean rejects = options.entrySet().stream()
                .anyMatch(option ->
                        option.getKey().endsWith(IGNORE_PARSE_ERRORS) && Boolean.parseBoolean(option.getValue()));
        // A format must report what it cannot read, or that could not be kept.
        options.keySet().removeIf(key -> key.endsWith(IGNORE_PARSE_ERRORS));
        KafkaTableSource.Reading reading = new KafkaTableSource.Reading(
                IntStream.of(context.getPrimaryKeyIndexes()).boxed().toList(),
                KafkaOptions.isUpsert(options),
                KafkaOptions.readsFromTheStart(options),
                format,
                prefix + format,
                rejects);
        DynamicTableFactory.Context table =
                reading.upsert() ? UpsertTables.asPlain(context, options) : TableContexts.withOptions(context, options);
        return new KafkaSourceFactory(options, reading).createDynamicTableSource(table);
    }

    @Override
    protected KafkaDynamicSource createKafkaTableSource(
            DataType physicalType,
            @Nullable DecodingFormat<DeserializationSchema<RowData>> keyFormat,
            DecodingFormat<DeserializationSchema<RowData>> valueFormat,
            int[] keyFields,
            int[] valueFields,
            @Nullable String keyPrefix,
            @Nullable List<String> topics,
            @Nullable Pattern topicPattern,
            Properties properties,
            StartupMode startupMode,
            Map<TopicPartition, Long> startOffsets,
            long startMillis,
            BoundedMode boundedMode,
            Map<TopicPartition, Long> endOffsets,
            long endMillis,
            String name,
            @Nullable Integer parallelism) {
        return new KafkaTableSource(
                new KafkaTableSource.Parsed(
                        physicalType,
                        keyFormat == null ? null : ours("key.", keyFormat),
                        ours(KafkaOptions.valuePrefix(options), valueFormat),
                        keyFields,
                        valueFields,
                        keyPrefix,
                        topics,
                        topicPattern == null ? null : withoutRegisters(topicPattern),
                        properties,
                        startupMode,
                        startOffsets,
                        startMillis,
                        boundedMode,
                        endOffsets,
                        endMillis,
                        name,
                        parallelism),
                reading);
    }

    private static Pattern withoutRegisters(Pattern topics) {
        return Pattern.compile("(?!%s$)(?:%s)".formatted(TopicRegister.NAMES, topics.pattern()));
    }

    private DecodingFormat<DeserializationSchema<RowData>> ours(
            String prefix, DecodingFormat<DeserializationSchema<RowData>> stock) {
        return JsonShape.ofFormat(options.getOrDefault(prefix + "format", ""))
                .<DecodingFormat<DeserializationSchema<RowData>>>map(shape -> new JsonDecodingFormat(
                        shape, KafkaOptions.ofFormat(options, prefix), stock.listReadableMetadata()))
                .orElse(stock);
    }
}
