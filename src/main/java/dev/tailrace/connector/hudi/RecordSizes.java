package dev.tailrace.connector.hudi;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.SizeEstimator;
import org.jspecify.annotations.Nullable;

/** About how much memory a record takes. Hudi would find out by reflection, schema included, and spend most of its time on that. */
final class RecordSizes {
    private static final int OBJECT = 24;
    private static final int AROUND_A_RECORD = 300;

    private RecordSizes() {}

    static long of(@Nullable Object record) {
        return AROUND_A_RECORD + sizeOf(record);
    }

    static HoodieAvroReaderContext readerContext(HoodieTableMetaClient table, TypedProperties properties) {
        return new HoodieAvroReaderContext(
                table.getStorageConf(), table.getTableConfig(), Option.empty(), Option.empty(), properties) {
            @Override
            public SizeEstimator<BufferedRecord<IndexedRecord>> getRecordSizeEstimator() {
                return buffered -> of(buffered.getRecord());
            }
        };
    }

    private static long sizeOf(@Nullable Object value) {
        if (value instanceof IndexedRecord record) {
            return OBJECT
                    + IntStream.range(0, record.getSchema().getFields().size())
                            .mapToLong(field -> sizeOf(record.get(field)))
                            .sum();
        }
        if (value instanceof Collection<?> elements) {
            return OBJECT + elements.stream().mapToLong(RecordSizes::sizeOf).sum();
        }
        if (value instanceof Map<?, ?> map) {
            return sizeOf(map.keySet()) + sizeOf(map.values());
        }
        if (value instanceof CharSequence text) {
            return 2L * OBJECT + text.length();
        }
        return value instanceof ByteBuffer bytes ? 3L * OBJECT + bytes.remaining() : OBJECT;
    }
}
