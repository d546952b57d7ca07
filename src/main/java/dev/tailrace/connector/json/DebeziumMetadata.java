package dev.tailrace.connector.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** The metadata columns that Flink's {@code debezium-json} offers. */
final class DebeziumMetadata {
    private DebeziumMetadata() {}

    static @Nullable Object read(String key, Map<String, JsonNode> envelope) {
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

    private static @Nullable StringData text(JsonNode value) {
        return value.isMissingNode() || value.isNull()
                ? null
                : StringData.fromString(value.isValueNode() ? value.asText() : value.toString());
    }

    private static @Nullable TimestampData time(JsonNode millis) {
        return millis.isNumber() ? TimestampData.fromEpochMillis(millis.asLong()) : null;
    }
}
