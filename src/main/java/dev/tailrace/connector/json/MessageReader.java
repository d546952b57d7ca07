package dev.tailrace.connector.json;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one row type, each whole or not at all. It belongs to one thread. */
public final class MessageReader {

    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    static final JsonFactory FACTORY = JSON.getFactory();
    private static final Map<String, RowKind> KINDS =
            Stream.of(RowKind.values()).collect(toMap(RowKind::shortString, kind -> kind));

    interface Body {
        List<RowData> read(JsonParser json) throws IOException;
    }

    private final RowType type;
    private final List<String> metadata;
    private final ValueReader plainRow;
    private final ValueReader debeziumRow;
    private JsonNode lastSchema = MissingNode.getInstance();
    private ValueReader lastSchemaRow;

    /** The metadata are keys of {@link EnvelopeMetadata}, whose values go behind a row's own. */
    public MessageReader(RowType type, boolean requiresAllFields, List<String> metadata) {
        this.type = type;
        this.metadata = metadata;
        this.plainRow = new ValueReaders(requiresAllFields, null).row(type, 0);
        this.debeziumRow = debeziumRow(DebeziumValues.WITHOUT_SCHEMA);
        this.lastSchemaRow = debeziumRow;
    }

    /** One object, or an array of them. */
    public List<RowData> plain(byte[] message) throws IOException {
        return whole(message, json -> {
            if (json.currentToken() != JsonToken.START_ARRAY) {
                return List.of((RowData) plainRow.read(json));
            }
            List<RowData> rows = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                rows.add((RowData) plainRow.read(json));
            }
            return rows;
        });
    }

    /** A changelog's message key, with or without Debezium's schema around it. */
    public List<RowData> key(byte[] message) throws IOException {
        JsonNode key = FACTORY.getCodec().readTree(FACTORY.createParser(message));
        boolean wrapped = key != null && key.has("schema") && key.has("payload");
        try (JsonParser json = (wrapped ? key.get("payload") : requireNonNullElse(key, MissingNode.getInstance()))
                .traverse(FACTORY.getCodec())) {
            json.nextToken();
            return List.of((RowData) (wrapped ? rowFor(key.get("schema")) : debeziumRow).read(json));
        }
    }

    public List<RowData> changelog(byte[] message) throws IOException {
        return whole(message, json -> {
            ValueReaders.expect(json, JsonToken.START_OBJECT);
            RowData row = null;
            RowKind kind = null;
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                row = name.equals("data") ? (RowData) plainRow.readNullable(json) : row;
                kind = name.equals("op") ? KINDS.get(json.getText()) : kind;
                json.skipChildren();
            }
            if (row == null || kind == null) {
                throw new UnreadableMessage("it needs `data`, and an `op` of +I, -U, +U or -D");
            }
            row.setRowKind(kind);
            return List.of(row);
        });
    }

    /** Either envelope, with or without the schema around it. */
    public List<RowData> debezium(byte[] message) throws IOException {
        return whole(message, json -> envelope(json, message, debeziumRow, null));
    }

    private List<RowData> envelope(
            JsonParser json, byte[] message, ValueReader outerRow, @Nullable JsonNode outerSchema) throws IOException {
        ValueReaders.expect(json, JsonToken.START_OBJECT);
        JsonNode schema = outerSchema;
        List<RowData> payload = null;
        GenericRowData before = null;
        GenericRowData after = null;
        String op = "";
        Map<String, JsonNode> others = metadata.isEmpty()
                ? Map.of()
                : new HashMap<>(Map.of("schema", requireNonNullElse(schema, MissingNode.getInstance())));
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            boolean isNull = json.nextToken() == JsonToken.VALUE_NULL;
            switch (name) {
                case "before" -> before = (GenericRowData) outerRow.readNullable(json);
                case "after" -> after = (GenericRowData) outerRow.readNullable(json);
                case "op" -> op = json.getText();
                case "schema" -> schema = isNull ? MissingNode.getInstance() : json.readValueAsTree();
                case "payload" -> {
                    schema = schema == null ? schemaBehindThePayload(message) : schema;
                    payload = isNull ? List.of() : envelope(json, message, rowFor(schema), schema);
                }
                default -> {
                    if (!metadata.isEmpty() && !isNull) {
                        others.put(name, json.readValueAsTree());
                    }
                }
            }
            json.skipChildren();
        }
        if (payload != null) {
            return payload;
        }
        if ((op.equals("c") || op.equals("r")) && after != null) {
            return List.of(finish(after, RowKind.INSERT, others));
        }
        if (op.equals("u") && before != null && after != null) {
            return List.of(finish(before, RowKind.UPDATE_BEFORE, others), finish(after, RowKind.UPDATE_AFTER, others));
        }
        if (op.equals("d") && before != null) {
            return List.of(finish(before, RowKind.DELETE, others));
        }
        throw new UnreadableMessage("it needs an `op` of r or c with `after`, d with `before`, or u with both");
    }

    /** Kafka Connect writes the schema first, but a relay that sorts the members does not. */
    private static JsonNode schemaBehindThePayload(byte[] message) throws IOException {
        try (JsonParser json = FACTORY.createParser(message)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                if (json.nextToken() != JsonToken.VALUE_NULL && name.equals("schema")) {
                    return json.readValueAsTree();
                }
                json.skipChildren();
            }
            return MissingNode.getInstance();
        }
    }

    private RowData finish(GenericRowData row, RowKind kind, Map<String, JsonNode> envelope) {
        for (int index = 0; index < metadata.size(); index++) {
            row.setField(type.getFieldCount() + index, EnvelopeMetadata.ofDebezium(metadata.get(index), envelope));
        }
        row.setRowKind(kind);
        return row;
    }

    private ValueReader rowFor(JsonNode schema) throws UnreadableMessage {
        if (!schema.equals(lastSchema)) {
            lastSchemaRow = debeziumRow(DebeziumValues.of(schema));
            lastSchema = schema;
        }
        return lastSchemaRow;
    }

    private ValueReader debeziumRow(DebeziumValues values) {
        return new ValueReaders(false, values).row(type, metadata.size());
    }

    static List<RowData> whole(byte[] message, Body body) throws IOException {
        try (JsonParser json = FACTORY.createParser(message)) {
            if (json.nextToken() == null) {
                return List.of();
            }
            List<RowData> rows = body.read(json);
            if (json.nextToken() != null) {
                throw new UnreadableMessage("more follows behind its JSON value");
            }
            return rows;
        } catch (StreamConstraintsException e) {
            throw new UnreadableMessage(e.getOriginalMessage());
        } catch (JsonProcessingException e) {
            // The parser's own message quotes the data.
            throw new UnreadableMessage("it is not valid JSON"
                    + (e.getLocation() == null
                            ? ""
                            : " near byte " + e.getLocation().getByteOffset()));
        }
    }
}
