package dev.tailrace.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.tailrace.problem.ErrorCode;
import java.io.Serializable;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** Stops at a message that its topic will refuse, while it is still known which row that is. */
final class SizeGuard implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_KEY_SHOWN = 200;

    private final Properties properties;
    private final String topic;
    private transient byte @Nullable [] key;
    private transient int topicLimit;

    SizeGuard(Properties properties, String topic) {
        this.properties = properties;
        this.topic = topic;
    }

    /** The stock sink encodes a row's key first, and then its value. */
    EncodingFormat<SerializationSchema<RowData>> watching(
            EncodingFormat<SerializationSchema<RowData>> format, boolean isKey) {
        return new EncodingFormat<>() {
            @Override
            public SerializationSchema<RowData> createRuntimeEncoder(DynamicTableSink.Context context, DataType type) {
                return new Watched(format.createRuntimeEncoder(context, type), SizeGuard.this, isKey);
            }

            @Override
            public ChangelogMode getChangelogMode() {
                return format.getChangelogMode();
            }
        };
    }

    private void check(byte[] value) {
        if (topicLimit == 0) {
            try (KafkaAdmin admin = new KafkaAdmin(properties)) {
                topicLimit = Integer.parseInt(admin.topicSettings(topic)
                        .getOrDefault(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Integer.MAX_VALUE)));
            }
        }
        if (value.length > KafkaOptions.LARGEST_MESSAGE) {
            throw ErrorCode.MESSAGE_TOO_LARGE.needingRepair(
                    describe(value, "Tailrace sends at most " + KafkaOptions.LARGEST_MESSAGE),
                    repair -> "shorten the row and " + repair);
        }
        // The broker's limit is on the compressed batch.
        if (value.length > topicLimit / 2) {
            Compression compression = Compression.of(properties.getProperty(ProducerConfig.COMPRESSION_TYPE_CONFIG))
                    .build();
            int stored = MemoryRecords.withRecords(compression, new SimpleRecord(key, value))
                    .sizeInBytes();
            if (stored > topicLimit) {
                throw ErrorCode.MESSAGE_TOO_LARGE.failure(
                        describe(value, "%d when compressed, and the topic takes %d".formatted(stored, topicLimit)),
                        "run kafka-configs --alter --topic %s --add-config max.message.bytes=%d, then resume"
                                .formatted(topic, 2L * value.length));
            }
        }
    }

    private String describe(byte[] value, String limit) {
        String shown =
                key == null ? "no key" : "the key " + Ascii.truncate(new String(key, UTF_8), LONGEST_KEY_SHOWN, "...");
        return "the message for %s with %s has %d bytes; %s".formatted(topic, shown, value.length, limit);
    }

    private record Watched(SerializationSchema<RowData> encoder, SizeGuard guard, boolean isKey)
            implements SerializationSchema<RowData> {
        @Override
        public void open(InitializationContext context) throws Exception {
            encoder.open(context);
        }

        @Override
        public byte[] serialize(RowData row) {
            byte[] bytes = encoder.serialize(row);
            if (isKey) {
                guard.key = bytes;
            } else if (bytes != null) {
                guard.check(bytes);
            }
            return bytes;
        }
    }
}
