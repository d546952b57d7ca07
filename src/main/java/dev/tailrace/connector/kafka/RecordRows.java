package dev.tailrace.connector.kafka;

import dev.tailrace.connector.json.JsonDecodingFormat;
import dev.tailrace.connector.json.MessageReader;
import dev.tailrace.connector.json.UnreadableMessage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a Kafka record into rows: its key's and value's columns, then the format's metadata, then the record's.
 *
 * @param valueCount the columns before the record's metadata
 * @param key null if no column comes from the key
 * @param tombstoneKey the table's key if a record with no value is a delete, else null
 */
record RecordRows(
        int valueCount,
        @Nullable Side key,
        Side value,
        List<String> metadata,
        boolean upsert,
        @Nullable TombstoneKey tombstoneKey)
        implements Serializable {
    /**
     * A record's key or value, and where its fields go in the row.
     *
     * @param copier for a format that is not ours, and may use a row again for the next record
     */
    record Side(
            DeserializationSchema<RowData> decoder,
            List<Integer> columns,
            @Nullable RowDataSerializer copier) implements Serializable {
        static Side of(
                DecodingFormat<DeserializationSchema<RowData>> format,
                DynamicTableSource.Context context,
                DataType type,
                IntStream columns) {
            DeserializationSchema<RowData> decoder = format.createRuntimeDecoder(context, type);
            return new Side(
                    decoder,
                    columns.boxed().toList(),
                    !(format instanceof JsonDecodingFormat)
                                    && decoder.getProducedType() instanceof InternalTypeInfo<?> rows
                            ? rows.toRowSerializer()
                            : null);
        }

        List<RowData> decode(byte @Nullable [] bytes) throws IOException {
            List<RowData> rows = new ArrayList<>(2);
            if (bytes != null) {
                decoder.deserialize(bytes, new ListCollector<>(rows));
            }
            if (copier != null) {
                rows.replaceAll(copier::copy);
            }
            return rows;
        }

        void copy(RowData from, GenericRowData into) {
            for (int field = 0; field < columns.size(); field++) {
                into.setField(columns.get(field), ((GenericRowData) from).getField(field));
            }
        }
    }

    /** On a compacted topic the tombstone may be all that is left of a delete. Its key is then the only clue. */
    static final class TombstoneKey implements Serializable {
        private static final long serialVersionUID = 1L;

        private final RowType type;
        private final List<Integer> columns;
        private transient @Nullable MessageReader reader;

        TombstoneKey(RowType type, List<Integer> columns) {
            this.type = type;
            this.columns = columns;
        }

        /** False for a key that is not the table's as JSON. */
        boolean readInto(byte[] key, GenericRowData row) {
            reader = reader == null ? new MessageReader(type, false, List.of()) : reader;
            try {
                GenericRowData values = (GenericRowData) reader.key(key).get(0);
                IntStream.range(0, columns.size())
                        .forEach(field -> row.setField(columns.get(field), values.getField(field)));
                return true;
            } catch (IOException otherKey) {
                return false;
            }
        }
    }

    void open(DeserializationSchema.InitializationContext context) throws Exception {
        value.decoder().open(context);
        if (key != null) {
            key.decoder().open(context);
        }
    }

    List<RowData> read(ConsumerRecord<byte[], byte[]> record) throws IOException {
        List<RowData> values = value.decode(record.value());
        if (key == null && metadata.isEmpty() && record.value() != null) {
            return values;
        }
        List<RowData> keys = key == null ? List.of() : key.decode(record.key());
        if (upsert && keys.isEmpty()) {
            throw new UnreadableMessage("it has no key");
        }
        if (record.value() == null) {
            GenericRowData deleted = newRow(RowKind.DELETE, keys, record);
            boolean known = upsert
                    || (tombstoneKey != null && record.key() != null && tombstoneKey.readInto(record.key(), deleted));
            return known ? List.of(deleted) : List.of();
        }
        List<RowData> rows = new ArrayList<>(values.size());
        for (RowData fromValue : values) {
            GenericRowData row = newRow(fromValue.getRowKind(), keys, record);
            value.copy(fromValue, row);
            rows.add(row);
        }
        return rows;
    }

    private GenericRowData newRow(RowKind kind, List<RowData> keys, ConsumerRecord<byte[], byte[]> record) {
        GenericRowData row = new GenericRowData(kind, valueCount + metadata.size());
        if (key != null && !keys.isEmpty()) {
            key.copy(keys.get(0), row);
        }
        for (int index = 0; index < metadata.size(); index++) {
            row.setField(valueCount + index, metadata(metadata.get(index), record));
        }
        return row;
    }

    private static @Nullable Object metadata(String name, ConsumerRecord<byte[], byte[]> record) {
        return switch (name) {
            case "topic" -> StringData.fromString(record.topic());
            case "partition" -> record.partition();
            case "offset" -> record.offset();
            case "leader-epoch" -> record.leaderEpoch().orElse(null);
            case "timestamp" -> TimestampData.fromEpochMillis(record.timestamp());
            case "timestamp-type" ->
                StringData.fromString(record.timestampType().toString());
            case "headers" -> {
                Map<StringData, byte[]> headers = new HashMap<>();
                record.headers().forEach(header -> headers.put(StringData.fromString(header.key()), header.value()));
                yield new GenericMapData(headers);
            }
            default -> throw new IllegalArgumentException(name);
        };
    }
}
