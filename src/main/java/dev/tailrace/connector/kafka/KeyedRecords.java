package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The stock sink's messages, with each key kept in its partition, and a tombstone behind a row's last message. That
 * message holds the row's values, and compaction would keep it for ever.
 */
final class KeyedRecords implements KafkaRecordSerializationSchema<RowData>, KafkaDatasetFacetProvider {
    private static final long serialVersionUID = 1L;

    /** Stands for the message that waits, since the stock sink sends one message for each row. */
    static final RowData WAITING = new GenericRowData(0);

    /**
     * How one topic is written.
     *
     * @param partitions how many its keys are spread over; zero if they do not choose
     */
    record Topic(int partitions, boolean takesTombstones) {}

    private static final Topic UNNAMED = new Topic(0, false);

    private final KafkaRecordSerializationSchema<RowData> stock;
    private final Map<String, Topic> topics = new HashMap<>();

    /** Due, unless the next message has the same key and so completes an update. */
    private transient @Nullable ProducerRecord<byte[], byte[]> tombstone;

    private transient @Nullable ProducerRecord<byte[], byte[]> overtaken;

    KeyedRecords(KafkaRecordSerializationSchema<RowData> stock) {
        this.stock = stock;
    }

    void writeTo(String name, Topic topic) {
        topics.put(name, topic);
    }

    @Override
    public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) throws Exception {
        stock.open(context, sink);
    }

    /** Names the topics on which the stock writer looks for transactions that a killed run left open. */
    @Override
    public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
        return ((KafkaDatasetFacetProvider) stock).getKafkaDatasetFacet();
    }

    /** Whether the last row gave a tombstone, and its own message has yet to follow. */
    boolean hasOvertaken() {
        return overtaken != null;
    }

    boolean hasTombstone() {
        return tombstone != null;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public ProducerRecord<byte[], byte[]> serialize(RowData row, KafkaSinkContext context, Long timestamp) {
        if (row == WAITING) {
            return takeWaiting();
        }
        ProducerRecord<byte[], byte[]> message = requireNonNull(stock.serialize(row, context, timestamp));
        Topic topic = topics.getOrDefault(message.topic(), UNNAMED);
        if (topic.partitions() > 0 && message.key() != null) {
            message = copy(message, KeyLayout.partitionOf(message.key(), topic.partitions()), message.value());
        }
        ProducerRecord<byte[], byte[]> due = tombstone;
        boolean removes = topic.takesTombstones() && RowDataUtil.isRetractMsg(row) && message.value() != null;
        tombstone = removes ? copy(message, message.partition(), null) : null;
        if (due == null
                || (Arrays.equals(due.key(), message.key()) && due.topic().equals(message.topic()))) {
            return message;
        }
        // The tombstone goes first, or it could come between the two messages of an update.
        overtaken = message;
        return due;
    }

    private ProducerRecord<byte[], byte[]> takeWaiting() {
        ProducerRecord<byte[], byte[]> next = overtaken;
        if (next == null) {
            next = requireNonNull(tombstone);
            tombstone = null;
        }
        overtaken = null;
        return next;
    }

    private static ProducerRecord<byte[], byte[]> copy(
            ProducerRecord<byte[], byte[]> message, @Nullable Integer partition, byte @Nullable [] value) {
        return new ProducerRecord<>(
                message.topic(), partition, message.timestamp(), message.key(), value, message.headers());
    }
}
