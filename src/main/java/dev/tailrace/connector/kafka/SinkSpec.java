package dev.tailrace.connector.kafka;

import com.google.common.primitives.Ints;
import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.JsonShape;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The parsed options of a Kafka sink. */
record SinkSpec(
        DataType physicalType,
        List<Integer> declaredKey,
        Part key,
        @Nullable String keyPrefix,
        Part value,
        @Nullable KafkaPartitioner<RowData> partitioner,
        Updates updates,
        Delivery delivery) {

    /** The format of a key for which the table names none. */
    static final JsonEncodingFormat JSON_KEY = new JsonEncodingFormat(JsonShape.PLAIN, JsonOptions.DEFAULT);

    /** How the two rows of an update become messages. */
    enum Updates {
        AS_ROWS,
        ENVELOPE,
        UPSERT
    }

    /** A message's key or value: which columns it holds, and in what format. */
    record Part(EncodingFormat<SerializationSchema<RowData>> format, List<Integer> columns) {
        Part(EncodingFormat<SerializationSchema<RowData>> format, int[] columns) {
            this(format, Ints.asList(columns));
        }

        int[] positions() {
            return Ints.toArray(columns);
        }
    }

    record Delivery(
            @Nullable List<String> topics,
            @Nullable Pattern topicPattern,
            Properties properties,
            DeliveryGuarantee guarantee,
            @Nullable Integer parallelism,
            @Nullable String transactionalIdPrefix,
            TransactionNamingStrategy naming) {
        /** Empty if the rows choose among several. */
        Optional<String> onlyTopic() {
            return topics != null && topics.size() == 1 ? Optional.of(topics.get(0)) : Optional.empty();
        }
    }
}
