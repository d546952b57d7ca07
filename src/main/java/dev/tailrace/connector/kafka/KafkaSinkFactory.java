package dev.tailrace.connector.kafka;

import com.google.common.primitives.Ints;
import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.JsonShape;
import dev.tailrace.connector.table.TableContexts;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSink;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicTableFactory;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** Lets the stock factory check and parse a sink's options, and makes our sink from the result. */
public final class KafkaSinkFactory extends KafkaDynamicTableFactory {
    static final String ENVELOPE = "debezium-json.envelope";
    private static final String PREFIX_OPTION = "sink.transactional-id-prefix";
    private static final String NO_PREFIX = "derived";

    private final Map<String, String> options;
    private final SinkSpec.Updates updates;
    private final int[] declaredKey;

    private KafkaSinkFactory(Map<String, String> options, SinkSpec.Updates updates, int[] declaredKey) {
        this.options = options;
        this.updates = updates;
        this.declaredKey = declaredKey;
    }

    public static DynamicTableSink create(DynamicTableFactory.Context context) {
        Map<String, String> options = KafkaOptions.forWriting(TableContexts.options(context));
        options.putIfAbsent(PREFIX_OPTION, NO_PREFIX);
        if (TableContexts.isBatch(context)) {
            // A batch job is never restarted, and could outlast any transaction.
            options.put("sink.delivery-guarantee", "at-least-once");
        }
        boolean upsert = KafkaOptions.isUpsert(options);
        SinkSpec.Updates updates = upsert ? SinkSpec.Updates.UPSERT : takeEnvelope(options);
        return new KafkaSinkFactory(options, updates, context.getPrimaryKeyIndexes())
                .createDynamicTableSink(
                        upsert ? UpsertTables.asPlain(context, options) : TableContexts.withOptions(context, options));
    }

    private static SinkSpec.Updates takeEnvelope(Map<String, String> options) {
        String prefix = KafkaOptions.valuePrefix(options);
        String envelope =
                "debezium-json".equals(options.get(prefix + "format")) ? options.remove(prefix + ENVELOPE) : null;
        if (envelope == null || envelope.equalsIgnoreCase("flink")) {
            return SinkSpec.Updates.AS_ROWS;
        }
        if (envelope.equalsIgnoreCase("full")) {
            return SinkSpec.Updates.ENVELOPE;
        }
        throw new ValidationException(
                "'%s' is '%s', but must be 'flink' or 'full'".formatted(prefix + ENVELOPE, envelope));
    }

    @Override
    protected KafkaDynamicSink createKafkaTableSink(
            DataType physicalType,
            @Nullable EncodingFormat<SerializationSchema<RowData>> keyFormat,
            EncodingFormat<SerializationSchema<RowData>> valueFormat,
            int[] keyFields,
            int[] valueFields,
            @Nullable String keyPrefix,
            @Nullable List<String> topics,
            @Nullable Pattern topicPattern,
            Properties properties,
            @Nullable KafkaPartitioner<RowData> partitioner,
            DeliveryGuarantee guarantee,
            @Nullable Integer parallelism,
            @Nullable String transactionalIdPrefix,
            TransactionNamingStrategy naming) {
        SinkSpec.Part key = keyFormat == null
                ? new SinkSpec.Part(SinkSpec.JSON_KEY, declaredKey)
                : new SinkSpec.Part(ours("key.", keyFormat), keyFields);
        SinkSpec.Part value = new SinkSpec.Part(ours(KafkaOptions.valuePrefix(options), valueFormat), valueFields);
        SinkSpec.Delivery delivery = new SinkSpec.Delivery(
                topics,
                topicPattern,
                properties,
                guarantee,
                parallelism,
                NO_PREFIX.equals(transactionalIdPrefix) ? null : transactionalIdPrefix,
                naming);
        return new KafkaTableSink(new SinkSpec(
                physicalType, Ints.asList(declaredKey), key, keyPrefix, value, partitioner, updates, delivery));
    }

    /** Flink's JSON writers build a tree for every row, write 300.00 as 3E+2, and drop the fraction of a TIME. */
    private EncodingFormat<SerializationSchema<RowData>> ours(
            String prefix, EncodingFormat<SerializationSchema<RowData>> stock) {
        return JsonShape.ofFormat(options.getOrDefault(prefix + "format", ""))
                .<EncodingFormat<SerializationSchema<RowData>>>map(
                        shape -> new JsonEncodingFormat(shape, JsonOptions.of(KafkaOptions.ofFormat(options, prefix))))
                .orElse(stock);
    }
}
