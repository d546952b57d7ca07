package dev.tailrace.connector.kafka;
import java.util.Properties;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import java.util.HashMap;
import org.jspecify.annotations.Nullable;
import org.apache.flink.api.connector.source.SourceReaderContext;
import java.util.Set;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import java.time.Duration;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * The stock fetcher, which also tells how far each partition has been read. The last record's offset does not: behind
 * it lie transaction markers, and when retention takes those, a restart would take that for a gap.
 */
final class PositionedFetches extends KafkaPartitionSplitReader {
    /** Where a partition stands once all records fetched so far have been emitted. */
    record Reached(long offset, boolean atEnd) {}

    private final KafkaConsumer<?, ?> consumer;
    private final Map<TopicPartition, Reached> reached;

    /** The map is written on the task's thread. */
    PositionedFetches(Properties properties, SourceReaderContext context, KafkaSourceReaderMetrics metrics, Map<TopicPartition, Reached> reached) {
        super(properties, context, metrics);
        this.reached = reached;
        try {
            this.consumer = (KafkaConsumer<?, ?>) FieldUtils.readField(this, "consumer", true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> records = super.fetch();
        Map<TopicPartition, Reached> positions = new HashMap<>();
        for (TopicPartition partition : consumer.assignment()) {
            try {
                positions.put(partition, new Reached(consumer.position(partition, Duration.ZERO), consumer.currentLag(partition).orElse(1) <= 0));
            } catch (TimeoutException | WakeupException notKnownYet) {
                // The next fetch tells.
            }
        }
        return new RecordsWithSplitIds<>() {
            @Override
            public @Nullable String nextSplit() {
                return records.nextSplit();
            }

            @Override
            public @Nullable ConsumerRecord<byte[], byte[]> nextRecordFromSplit() {
                return records.nextRecordFromSplit();
            }

            @Override
            public Set<String> finishedSplits() {
                return records.finishedSplits();
            }

            @Override
            public void recycle() {
                reached.putAll(positions);
            }
        };
    }
}
