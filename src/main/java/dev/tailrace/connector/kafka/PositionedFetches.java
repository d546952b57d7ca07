package dev.tailrace.connector.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The stock fetcher, which also tells how far each partition has been read. The last record's offset does not: behind
 * it lie transaction markers, and when retention takes those, a restart would take that for a gap.
 */
final class PositionedFetches extends KafkaPartitionSplitReader {
    /** Where a partition stands once all records fetched so far have been emitted. */
    record Reached(long offset, long lag) {
        boolean atEnd() {
            return lag <= 0;
        }
    }

    private static final long LATEST_OFFSET = ListOffsetsRequest.LATEST_TIMESTAMP;

    private final KafkaConsumer<?, ?> consumer;
    private final long newGroupStart;
    private final Map<TopicPartition, Reached> reached;
    private final TopicGaps gaps;
    private final RecordRows decoder;
    private long lastProof;

    /** The map and the gaps are written on the task's thread. */
    PositionedFetches(
            Map<String, String> clientProperties,
            RecordRows decoder,
            SourceReaderContext context,
            KafkaSourceReaderMetrics metrics,
            Map<TopicPartition, Reached> reached,
            TopicGaps gaps) {
        super(Utils.mkProperties(KafkaOptions.forConsumer(clientProperties)), context, metrics);
        this.newGroupStart = "latest".equalsIgnoreCase(clientProperties.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))
                ? LATEST_OFFSET
                : KafkaPartitionSplit.EARLIEST_OFFSET;
        this.reached = reached;
        this.gaps = gaps;
        this.decoder = decoder;
        try {
            this.consumer =
                    (KafkaConsumer<?, ?>) FieldUtils.getDeclaredField(KafkaPartitionSplitReader.class, "consumer", true)
                            .get(this);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The stock reader leaves a new group's start to the consumer's reset policy, which ours does not have. */
    @Override
    public void handleSplitsChanges(SplitsChange<KafkaPartitionSplit> change) {
        super.handleSplitsChanges(new SplitsAddition<>(
                change.splits().stream().map(this::withStart).toList()));
    }

    private KafkaPartitionSplit withStart(KafkaPartitionSplit split) {
        if (split.getStartingOffset() != KafkaPartitionSplit.COMMITTED_OFFSET) {
            return split;
        }
        TopicPartition partition = split.getTopicPartition();
        OffsetAndMetadata committed;
        try {
            committed = consumer.committed(Set.of(partition)).get(partition);
        } catch (WakeupException meantForAPoll) {
            return withStart(split);
        }
        return new KafkaPartitionSplit(
                partition,
                committed == null ? newGroupStart : committed.offset(),
                split.getStoppingOffset().orElse(KafkaPartitionSplit.NO_STOPPING_OFFSET));
    }

    @Override
    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        long began = System.currentTimeMillis();
        RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> records = DecodedRecord.all(super.fetch(), decoder);
        long asked = System.currentTimeMillis();
        Map<TopicPartition, Long> ends = endsIfDue(asked);
        Map<TopicPartition, Reached> positions = new HashMap<>();
        for (TopicPartition partition : consumer.assignment()) {
            try {
                positions.put(
                        partition,
                        new Reached(
                                consumer.position(partition, Duration.ZERO),
                                consumer.currentLag(partition).orElse(1)));
            } catch (TimeoutException | WakeupException notKnownYet) {
                // The next fetch tells.
            }
        }
        return new RecordsWithSplitIds<>() {
            @Override
            public @Nullable String nextSplit() {
                gaps.fetchBegan(began);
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
                positions.forEach((partition, position) -> gaps.reached(
                        partition,
                        position.offset(),
                        position.offset() >= ends.getOrDefault(partition, Long.MAX_VALUE) ? asked : 0));
            }
        };
    }

    /** The consumer's own figure for its lag stays at zero while the brokers are out of reach. */
    private Map<TopicPartition, Long> endsIfDue(long now) {
        if (now - lastProof < gaps.millisBetweenProofs()) {
            return Map.of();
        }
        try {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), Duration.ofSeconds(2));
            lastProof = now;
            return ends;
        } catch (TimeoutException e) {
            lastProof = now;
            return Map.of();
        } catch (WakeupException meantForAPoll) {
            return Map.of();
        }
    }
}
