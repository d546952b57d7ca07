package dev.tailrace.connector.json;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** The metadata columns that Flink's changelog formats offer. */
final class EnvelopeMetadata {
    private EnvelopeMetadata() {}

    static @Nullable Object ofDebezium(String key, Map<String, JsonNode> envelope) {
        JsonNode source = envelope.getOrDefault("source", MissingNode.getInstance());
        return switch (key) {
            case "schema" -> text(envelope.getOrDefault("schema", MissingNode.getInstance()));
            case "ingestion-timestamp" -> time(envelope.getOrDefault("ts_ms", MissingNode.getInstance()));
            case "source.timestamp" -> time(source.path("ts_ms"));
            case "source.database" -> text(source.path("db"));
            case "source.properties" -> {
                Map<StringData, @Nullable StringData> properties = new HashMap<>();
                source.properties()
                        .forEach(
                                field -> properties.put(StringData.fromString(field.getKey()), text(field.getValue())));
                yield source.isObject() ? new GenericMapData(properties) : null;
            }
            default -> text(source.path(key.substring("source.".length())));
        };
    }

    /** And of Maxwell, which counts in seconds. */
    static @Nullable Object ofCanal(JsonShape shape, String key, Map<String, JsonNode> envelope) {
        String field =
                switch (key) {
                    case "sql-type" -> "sqlType";
                    case "pk-names" -> "pkNames";
                    case "primary-key-columns" -> "primary_key_columns";
                    case "ingestion-timestamp" -> "ts";
                    case "event-timestamp" -> "es";
                    default -> key;
                };
        JsonNode value = envelope.getOrDefault(field, MissingNode.getInstance());
        if (key.endsWith("timestamp")) {
            return time(
                    shape == JsonShape.MAXWELL && value.isNumber() ? LongNode.valueOf(value.asLong() * 1000) : value);
        }
        if (key.equals("sql-type")) {
            return !value.isObject()
                    ? null
                    : new GenericMapData(value.properties().stream()
                            .collect(toMap(
                                    column -> StringData.fromString(column.getKey()),
                                    column -> column.getValue().asInt())));
        }
        if (!key.equals(field)) {
            return value.isArray()
                    ? new GenericArrayData(
                            Streams.stream(value).map(EnvelopeMetadata::text).toArray())
                    : null;
        }
        return text(value);
    }

    private static @Nullable StringData text(JsonNode value) {
        return value.isMissingNode() || value.isNull()
                ? null
                : StringData.fromString(value.isValueNode() ? value.asText() : value.toString());
    }

    private static @Nullable TimestampData time(JsonNode millis) {
        return millis.isNumber() ? TimestampData.fromEpochMillis(millis.asLong()) : null;
    }
}
