package dev.tailrace.connector.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code canal-json}, and {@code maxwell-json}, which has one row where Canal has a list. Both give the new rows in {@code
 * data}, and in {@code old} only the values that an update has replaced. It belongs to one thread.
 */
final class CanalReader {
    /** The rows of a dropped or emptied table are gone with no deletes. */
    private static final Set<String> EMPTYING = Set.of("truncate", "erase", "table-drop", "database-drop");

    private static final Set<String> WITHOUT_ROWS = Set.of(
            "create",
            "alter",
            "rename",
            "query",
            "cindex",
            "dindex",
            "ddl",
            "heartbeat",
            "bootstrap-start",
            "bootstrap-complete",
            "table-create",
            "table-alter",
            "database-create",
            "database-alter");

    /** The tables whose messages are read. Null stands for any. */
    record Include(@Nullable Pattern database, @Nullable Pattern table) implements Serializable {
        boolean covers(Map<String, JsonNode> envelope) {
            return matches(database, envelope.get("database")) && matches(table, envelope.get("table"));
        }

        private static boolean matches(@Nullable Pattern wanted, @Nullable JsonNode name) {
            return wanted == null
                    || (name != null && wanted.matcher(name.asText()).matches());
        }
    }

    private final JsonShape shape;
    private final RowReader reader;
    private final int columns;
    private final List<String> metadata;
    private final Include include;

    CanalReader(JsonShape shape, RowType type, List<String> metadata, Include include) {
        this.shape = shape;
        this.reader = new ValueReaders(false, null).row(type, metadata.size());
        this.columns = type.getFieldCount();
        this.metadata = metadata;
        this.include = include;
    }

    /** The rows are read last, since those of another table or of a DDL statement need not fit. */
    List<RowData> read(byte[] message) throws IOException {
        return MessageReader.whole(message, json -> {
            ValueReaders.expect(json, JsonToken.START_OBJECT);
            Map<String, JsonNode> envelope = new HashMap<>();
            Map<String, Integer> offsets = new HashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (value.isStructStart() && (name.equals("data") || name.equals("old"))) {
                    offsets.put(name, (int) json.currentTokenLocation().getByteOffset());
                } else if (!metadata.isEmpty()) {
                    envelope.put(name, requireNonNullElse(json.<JsonNode>readValueAsTree(), NullNode.getInstance()));
                } else if (value == JsonToken.VALUE_STRING || value == JsonToken.VALUE_TRUE) {
                    envelope.put(name, TextNode.valueOf(json.getText()));
                }
                json.skipChildren();
            }
            return include.covers(envelope) ? changes(message, envelope, offsets) : List.of();
        });
    }

    private List<RowData> changes(byte[] message, Map<String, JsonNode> envelope, Map<String, Integer> offsets)
            throws IOException {
        String type = envelope.getOrDefault("type", MissingNode.getInstance())
                .asText()
                .toLowerCase(Locale.ROOT);
        if (EMPTYING.contains(type)) {
            throw new UnreadableMessage(
                    "it says that a table was emptied or dropped, and no deletes come for its rows");
        }
        if (WITHOUT_ROWS.contains(type)
                || envelope.getOrDefault("isDdl", MissingNode.getInstance()).asBoolean()) {
            return List.of();
        }
        RowKind kind =
                switch (type) {
                    case "insert", "init", "bootstrap-insert" -> RowKind.INSERT;
                    case "update" -> RowKind.UPDATE_AFTER;
                    case "delete" -> RowKind.DELETE;
                    default -> throw new UnreadableMessage("it needs a `type` of insert, update or delete");
                };
        List<GenericRowData> rows = rowsAt(message, offsets.get("data"), (place, json) -> reader.read(json));
        List<GenericRowData> old = kind != RowKind.UPDATE_AFTER
                ? List.of()
                : rowsAt(message, offsets.get("old"), (place, json) -> {
                    if (place >= rows.size()) {
                        throw new UnreadableMessage("`old` has more rows than `data`");
                    }
                    return reader.readChangesTo(rows.get(place), json);
                });
        if (!offsets.containsKey("data") || (kind == RowKind.UPDATE_AFTER && old.size() < rows.size())) {
            throw new UnreadableMessage("it needs `data`, and for an update `old` with as many rows");
        }
        List<RowData> changes = new ArrayList<>();
        for (int place = 0; place < rows.size(); place++) {
            if (kind == RowKind.UPDATE_AFTER) {
                changes.add(finish(old.get(place), RowKind.UPDATE_BEFORE, envelope));
            }
            changes.add(finish(rows.get(place), kind, envelope));
        }
        return changes;
    }

    private interface NthRow {
        GenericRowData read(int place, JsonParser json) throws IOException;
    }

    private static List<GenericRowData> rowsAt(byte[] message, @Nullable Integer offset, NthRow row)
            throws IOException {
        List<GenericRowData> rows = new ArrayList<>(1);
        if (offset != null) {
            try (JsonParser json = MessageReader.FACTORY.createParser(message, offset, message.length - offset)) {
                if (json.nextToken() == JsonToken.START_OBJECT) {
                    return List.of(row.read(0, json));
                }
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    rows.add(row.read(rows.size(), json));
                }
            }
        }
        return rows;
    }

    private RowData finish(GenericRowData row, RowKind kind, Map<String, JsonNode> envelope) {
        for (int index = 0; index < metadata.size(); index++) {
            row.setField(columns + index, EnvelopeMetadata.ofCanal(shape, metadata.get(index), envelope));
        }
        row.setRowKind(kind);
        return row;
    }
}
