package dev.tailrace.connector.mysql;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.change.OriginColumn;
import dev.tailrace.connector.compare.JsonRows;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageReader;
import dev.tailrace.connector.json.MessageWriter;
import dev.tailrace.connector.json.UnreadableMessage;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.table.MySqlReadableMetadata;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Rows of the columns that a script declares, with the metadata columns behind them.
 *
 * @param appendOnly whether every change is sent as an insert
 * @param withOrigin whether an {@link OriginColumn} comes last
 */
record DeclaredRows(
        RowType type,
        List<String> declaredKey,
        List<MySqlReadableMetadata> metadata,
        boolean appendOnly,
        boolean withOrigin)
        implements RowFormat {
    @Override
    public List<String> declaredColumns() {
        return type.getFieldNames();
    }

    @Override
    public RowType rowType(TableSchema schema) {
        return type;
    }

    @Override
    public Writer writer(TableSchema schema) {
        OriginColumn origins = new OriginColumn();
        return (before, after, origin, output) -> {
            if (before != null) {
                output.collect(finish(before, after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, origin, origins));
            }
            if (after != null) {
                output.collect(finish(after, before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, origin, origins));
            }
        };
    }

    @Override
    public Copy copy(TableSchema schema, TopicCopy topic) {
        List<String> messageKey = topic.key().stream()
                .map(column -> type.getFieldNames()
                        .get(topic.sourceColumns().get(column))
                        .toLowerCase(Locale.ROOT))
                .toList();
        List<String> rowKey = declaredKey.isEmpty() ? schema.keyColumns() : declaredKey;
        if (!rowKey.stream().allMatch(column -> messageKey.contains(column.toLowerCase(Locale.ROOT)))) {
            throw ErrorCode.NOT_COMPARABLE.failure(
                    "the key of the topic %s does not tell the table's rows apart".formatted(topic.topic()),
                    "give the topic the table's key, and " + Fixes.START_AGAIN);
        }
        ProjectedRowData asPublished = ProjectedRowData.from(Ints.toArray(topic.sourceColumns()));
        MessageWriter keys = new MessageWriter(topic.type(), Ints.toArray(topic.key()), JsonOptions.DEFAULT);
        MessageWriter rows = new MessageWriter(topic.type(), topic.json());
        MessageReader reader = new MessageReader(topic.type(), false, List.of());
        Writer changes = writer(schema);
        List<String> keyNames = Lists.transform(topic.key(), topic.type().getFieldNames()::get);
        return new Copy() {
            @Override
            public byte[] key(GenericRowData row) throws IOException {
                return keys.plain(asPublished.replaceRow(row));
            }

            @Override
            public byte[] json(GenericRowData row) throws IOException {
                return rows.plain(asPublished.replaceRow(row));
            }

            @Override
            public void mend(
                    byte[] key,
                    byte @Nullable [] published,
                    byte @Nullable [] current,
                    Origin origin,
                    SourceOutput<RowData> output)
                    throws IOException {
                if (current == null && !JsonRows.fieldNames(key).equals(keyNames)) {
                    throw notComparable(
                            topic,
                            "a message has the key (%s), and the script gives it (%s)"
                                    .formatted(
                                            String.join(", ", JsonRows.fieldNames(key)), String.join(", ", keyNames)));
                }
                try {
                    changes.write(declared(published), declared(current), origin, output);
                } catch (UnreadableMessage e) {
                    throw notComparable(topic, "a message does not fit the declared types: " + e.getMessage());
                }
            }

            private @Nullable GenericRowData declared(byte @Nullable [] json) throws IOException {
                if (json == null) {
                    return null;
                }
                GenericRowData row = (GenericRowData) reader.plain(json).get(0);
                return GenericRowData.of(IntStream.range(0, type.getFieldCount())
                        .mapToObj(column -> row.getField(topic.sourceColumns().indexOf(column)))
                        .toArray());
            }
        };
    }

    private static ProblemException notComparable(TopicCopy topic, String reason) {
        return ErrorCode.NOT_COMPARABLE.failure(
                "the rows in the topic %s cannot be taken back: %s".formatted(topic.topic(), reason),
                "go back to the script that wrote them, or delete the topic and " + Fixes.START_AGAIN);
    }

    private RowData finish(GenericRowData values, RowKind kind, Origin origin, OriginColumn origins) {
        RowData row = metadata.isEmpty()
                ? values
                : new JoinedRowData(
                        values,
                        GenericRowData.of(metadata.stream()
                                .map(column -> read(column, kind, origin))
                                .toArray()));
        if (withOrigin) {
            row = new JoinedRowData(row, GenericRowData.of(origins.valueOf(origin)));
        }
        row.setRowKind(appendOnly ? RowKind.INSERT : kind);
        return row;
    }

    private static Object read(MySqlReadableMetadata column, RowKind kind, Origin origin) {
        return switch (column) {
            case DATABASE_NAME -> StringData.fromString(origin.database());
            case TABLE_NAME -> StringData.fromString(origin.table());
            case OP_TS -> TimestampData.fromEpochMillis(origin.snapshot() ? 0 : origin.epochMillis());
            case ROW_KIND -> StringData.fromString(kind.shortString());
        };
    }
}
