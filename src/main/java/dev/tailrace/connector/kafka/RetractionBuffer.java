package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.change.RowKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the two halves of an update together. They are separate messages, and a checkpoint between them would show a
 * total with the old row gone and the new one not yet there.
 *
 * <p>With a key, the rows go on as upserts, which Flink turns back into a changelog from its own state. That is what
 * makes a compacted topic, a repeated message and a metadata column harmless.
 */
final class RetractionBuffer {
    /** Each partition has its own output, whose watermark waits for the others'. */
    private record Held(RowData row, long offset, long timestamp, SourceOutput<RowData> output) {}

    private final RowKey key;
    private final Map<TopicPartition, Held> held = new HashMap<>();

    RetractionBuffer(RowKey key) {
        this.key = key;
    }

    void emit(TopicPartition partition, ConsumerRecord<?, ?> record, List<RowData> rows, SourceOutput<RowData> output) {
        if (rows.isEmpty()) {
            return;
        }
        Held earlier = held.isEmpty() ? null : held.remove(partition);
        if (earlier != null) {
            send(earlier.row(), rows.get(0), earlier.timestamp(), output);
        }
        if (rows.size() == 1 && RowDataUtil.isRetractMsg(rows.get(0))) {
            held.put(partition, new Held(rows.get(0), record.offset(), record.timestamp(), output));
            return;
        }
        for (int index = 0; index < rows.size(); index++) {
            send(rows.get(index), index + 1 < rows.size() ? rows.get(index + 1) : null, record.timestamp(), output);
        }
    }

    /** Lets go of what waits in partitions that have nothing more. */
    void release(Predicate<TopicPartition> atEnd) {
        if (!held.isEmpty()) {
            for (TopicPartition partition : held.keySet().stream().filter(atEnd).toList()) {
                Held last = requireNonNull(held.remove(partition));
                send(last.row(), null, last.timestamp(), last.output());
            }
        }
    }

    /** The message that a restart must read again. */
    OptionalLong heldOffset(TopicPartition partition) {
        Held waiting = held.get(partition);
        return waiting == null ? OptionalLong.empty() : OptionalLong.of(waiting.offset());
    }

    private void send(RowData row, @Nullable RowData next, long timestamp, SourceOutput<RowData> output) {
        if (!key.isEmpty()) {
            boolean retracts = RowDataUtil.isRetractMsg(row);
            if (retracts && next != null && key.isSame(row, next)) {
                return;
            }
            row.setRowKind(retracts ? RowKind.DELETE : RowKind.UPDATE_AFTER);
        }
        output.collect(row, timestamp);
    }
}
