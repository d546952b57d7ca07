package dev.tailrace.connector.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.json.ConnectSchema;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.JsonRow;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.json.MessageWriter;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Table mode's rows: a Kafka message's key and value. A SQL row type is fixed, and these can follow the table. */
record EncodedMessages(MessageFormat format) implements RowFormat {
    @Override
    public List<String> declaredColumns() {
        return List.of();
    }

    @Override
    public List<String> declaredKey() {
        return List.of();
    }

    @Override
    public RowType rowType(TableSchema schema) {
        return new RowType(schema.columns().stream()
                .map(column -> new RowType.RowField(
                        column.name(),
                        Conversions.naturalType(column.type())
                                .copy(schema.key().stream()
                                        .map(TableSchema.KeyPart::column)
                                        .noneMatch(column::isNamed))))
                .toList());
    }

    @Override
    public Writer writer(TableSchema schema) {
        return new Encoder(schema, rowType(schema), format);
    }

    @Override
    public Copy copy(TableSchema schema, TopicCopy topic) {
        return new Encoder(schema, rowType(schema), format);
    }

    private static final class Encoder implements Writer, Copy {
        private final MessageFormat format;
        private final MessageWriter values;
        private final MessageWriter keys;
        private final ProjectedRowData keyColumns;
        private final ConnectSchema keySchema;
        private final ConnectSchema valueSchema;

        Encoder(TableSchema schema, RowType type, MessageFormat format) {
            int[] key = schema.keyPositions();
            this.format = format;
            this.values = new MessageWriter(type, JsonOptions.DEFAULT);
            RowType keyType = RowType.of(
                    IntStream.of(key).mapToObj(type::getTypeAt).toArray(LogicalType[]::new),
                    schema.key().stream().map(TableSchema.KeyPart::label).toArray(String[]::new));
            this.keys = new MessageWriter(keyType, JsonOptions.DEFAULT);
            this.keySchema = ConnectSchema.ofKey(keyType);
            this.valueSchema = ConnectSchema.ofEnvelope(type);
            this.keyColumns = ProjectedRowData.from(key);
        }

        @Override
        public byte[] key(GenericRowData row) throws IOException {
            byte[] key = keys.plain(keyColumns.replaceRow(row));
            return format == MessageFormat.CONNECT_JSON ? keySchema.around(key) : key;
        }

        @Override
        public byte[] json(GenericRowData row) throws IOException {
            return values.plain(row);
        }

        @Override
        public void write(
                @Nullable GenericRowData before,
                @Nullable GenericRowData after,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException {
            send(key(requireNonNullElse(after, before)), before, after, origin, output);
        }

        /** The old side is the very JSON that was published, whatever columns the table had then. */
        @Override
        public void mend(
                byte[] key,
                byte @Nullable [] published,
                byte @Nullable [] current,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException {
            checkSize(
                    key,
                    published == null || format == MessageFormat.UPSERT ? 0 : published.length,
                    current == null ? 0 : current.length);
            JsonRow row = JsonRow.of(current);
            send(key, JsonRow.of(published), row, origin, output);
            // Compaction keeps a key's last message for good, and a dropped column's value must not stay in its old
            // side.
            if (format.hasEnvelope()
                    && published != null
                    && current != null
                    && JsonRows.losesAValue(published, current)) {
                send(key, row, row, origin, output);
            }
        }

        /** The sink would refuse it too, but only after several more copies than a small heap holds. */
        private void checkSize(byte[] key, long before, long after) {
            long bytes = format.hasEnvelope() ? before + after : Math.max(before, after);
            if (bytes > KafkaOptions.LARGEST_MESSAGE) {
                throw ErrorCode.MESSAGE_TOO_LARGE.needingRepair(
                        "the message with the key %s would have more than %d bytes; Tailrace sends at most %d"
                                .formatted(new String(key, UTF_8), bytes, KafkaOptions.LARGEST_MESSAGE),
                        repair -> "shorten the row and " + repair);
            }
        }

        private void send(
                byte[] key,
                @Nullable Object before,
                @Nullable Object after,
                Origin origin,
                SourceOutput<RowData> output)
                throws IOException {
            // The sink follows a delete with a tombstone.
            RowKind kind = after == null ? RowKind.DELETE : RowKind.INSERT;
            switch (format) {
                case DEBEZIUM_JSON ->
                    output.collect(GenericRowData.ofKind(kind, key, values.envelope(before, after, origin)));
                case CONNECT_JSON ->
                    output.collect(GenericRowData.ofKind(
                            kind, key, valueSchema.around(values.envelope(before, after, origin))));
                case UPSERT -> output.collect(GenericRowData.of(key, after == null ? null : values.plain(after)));
                case CHANGELOG_JSON -> {
                    if (before != null) {
                        output.collect(GenericRowData.ofKind(
                                kind,
                                key,
                                values.changelog(before, after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE)));
                    }
                    if (after != null) {
                        output.collect(GenericRowData.of(
                                key, values.changelog(after, before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER)));
                    }
                }
            }
        }
    }
}
