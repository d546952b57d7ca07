package dev.tailrace.connector.kafka;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.connector.json.UnreadableMessage;
import dev.tailrace.problem.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Decides what becomes of each record: rows, a rejection, or a stop. */
final class TopicEmitter
        implements RecordEmitter<ConsumerRecord<byte[], byte[]>, RowData, KafkaPartitionSplitState>, AutoCloseable {
    private final TopicSource.Spec spec;
    private final RejectedRecords rejected;
    private final RetractionBuffer pairs;
    private final Map<TopicPartition, PositionedFetches.Reached> reached = new HashMap<>();
    private final TopicGaps gaps;

    TopicEmitter(TopicSource.Spec spec, MetricGroup metrics, TopicGaps gaps) {
        this.gaps = gaps;
        this.spec = spec;
        this.rejected = new RejectedRecords(spec.clientProperties(), metrics);
        this.pairs = new RetractionBuffer(spec.key());
    }

    Map<TopicPartition, PositionedFetches.Reached> reached() {
        return reached;
    }

    @Override
    public void emitRecord(
            ConsumerRecord<byte[], byte[]> record, SourceOutput<RowData> output, KafkaPartitionSplitState split) {
        gaps.read(split.getTopicPartition(), record);
        pairs.emit(split.getTopicPartition(), record, rowsOf((DecodedRecord) record), output);
        split.setCurrentOffset(record.offset() + 1);
    }

    void releaseAtEnd() {
        pairs.release(partition -> {
            PositionedFetches.Reached position = reached.get(partition);
            return position != null
                    && position.atEnd()
                    && position.offset() > pairs.heldOffset(partition).orElseThrow();
        });
    }

    /** The split for a checkpoint. */
    KafkaPartitionSplit settle(KafkaPartitionSplit split) {
        rejected.flush();
        TopicPartition partition = split.getTopicPartition();
        PositionedFetches.Reached position = reached.get(partition);
        long offset = pairs.heldOffset(partition)
                .orElse(
                        position == null
                                ? split.getStartingOffset()
                                : Math.max(split.getStartingOffset(), position.offset()));
        return new KafkaPartitionSplit(
                partition, offset, split.getStoppingOffset().orElse(KafkaPartitionSplit.NO_STOPPING_OFFSET));
    }

    /** A split that has ended is in no later checkpoint, so nothing of it may stay behind. */
    void finish(TopicPartition partition) {
        pairs.release(partition::equals);
        rejected.flush();
    }

    @Override
    public void close() {
        rejected.close();
    }

    private List<RowData> rowsOf(DecodedRecord record) {
        Exception failure = record.failure();
        if (failure != null) {
            // Other formats quote the message in their errors.
            String reason = failure instanceof UnreadableMessage
                    ? String.valueOf(failure.getMessage())
                    : "it is not " + spec.format();
            if (!spec.rejectsUnreadable()) {
                throw ErrorCode.RECORD_UNREADABLE.failure(
                        "the message in topic %s, partition %d, at offset %d cannot be read: %s"
                                .formatted(record.topic(), record.partition(), record.offset(), reason),
                        "correct the table's format or columns; or add '%s.ignore-parse-errors' = 'true', which moves such messages to %s"
                                .formatted(spec.formatOptions(), RejectedRecords.topicFor(record.topic())));
            }
            rejected.send(
                    RejectedRecords.topicFor(record.topic()),
                    record.key(),
                    record.value(),
                    record.headers(),
                    ImmutableMap.of(
                            "reason",
                            reason,
                            "topic",
                            record.topic(),
                            "partition",
                            String.valueOf(record.partition()),
                            "offset",
                            String.valueOf(record.offset())));
        }
        return record.rows();
    }
}
