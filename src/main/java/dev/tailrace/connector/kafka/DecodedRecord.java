package dev.tailrace.connector.kafka;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record and its rows. They are decoded on the fetcher's thread, which leaves the task's to the query. */
final class DecodedRecord extends ConsumerRecord<byte[], byte[]> {
    private List<RowData> rows = List.of();
    private @Nullable Exception failure;

    DecodedRecord(ConsumerRecord<byte[], byte[]> record, RecordRows decoder) {
        super(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                record.key(),
                record.value(),
                record.headers(),
                record.leaderEpoch());
        try {
            rows = decoder.read(record);
        } catch (IOException | RuntimeException e) {
            failure = e;
        }
    }

    /** Decodes all of a fetch. */
    static RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> all(
            RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetched, RecordRows decoder) {
        Map<String, Collection<ConsumerRecord<byte[], byte[]>>> bySplit = new LinkedHashMap<>();
        for (String split = fetched.nextSplit(); split != null; split = fetched.nextSplit()) {
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (ConsumerRecord<byte[], byte[]> record = fetched.nextRecordFromSplit();
                    record != null;
                    record = fetched.nextRecordFromSplit()) {
                records.add(new DecodedRecord(record, decoder));
            }
            bySplit.put(split, records);
        }
        return new RecordsBySplits<>(bySplit, fetched.finishedSplits());
    }

    List<RowData> rows() {
        return rows;
    }

    /** Why it has none, if it cannot be read. */
    @Nullable
    Exception failure() {
        return failure;
    }
}
