package dev.tailrace.connector.mysql;
import org.apache.flink.types.RowKind;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.util.stream.IntStream;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.mysql.value.Conversions;
import org.apache.flink.table.data.utils.ProjectedRowData;
import dev.tailrace.connector.json.MessageFormat;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import java.util.List;
import dev.tailrace.connector.json.MessageWriter;
import org.apache.flink.table.types.logical.LogicalType;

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
                .map(column -> new RowType.RowField(column.name(), Conversions.naturalType(column.type())
                        .copy(schema.key().stream().map(TableSchema.KeyPart::column).noneMatch(column::isNamed))))
                .toList());
    }

    @Override
    public Writer writer(TableSchema schema) {
        RowType type = rowType(schema);
        int[] key = schema.keyPositions();
        MessageWriter values = new MessageWriter(type, JsonOptions.DEFAULT);
        MessageWriter keys = new MessageWriter(
                RowType.of(IntStream.of(key).mapToObj(type::getTypeAt).toArray(LogicalType[]::new), schema.key().stream().map(TableSchema.KeyPart::label).toArray(String[]::new)),
                JsonOptions.DEFAULT);
        ProjectedRowData keyColumns = ProjectedRowData.from(key);
        return (before, after, origin, output) -> {
            byte[] messageKey = keys.plain(keyColumns.replaceRow(after == null ? before : after));
            switch (format) {
                case DEBEZIUM_JSON -> output.collect(GenericRowData.of(messageKey, values.envelope(before, after, origin)));
                case UPSERT -> output.collect(GenericRowData.of(messageKey, after == null ? null : values.plain(after)));
                case CHANGELOG_JSON -> {
                    if (before != null) {
                        output.collect(GenericRowData.of(messageKey, values.changelog(before, after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE)));
                    }
                    if (after != null) {
                        output.collect(GenericRowData.of(messageKey, values.changelog(after, before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER)));
                    }
                }
            }
        };
    }
}
