package dev.tailrace.connector.json;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.connector.ChangelogMode;

/** The JSON formats that we read and write ourselves, under their stock names. */
public enum JsonShape {
    PLAIN,
    CHANGELOG,
    DEBEZIUM,
    CANAL,
    MAXWELL;

    public static Optional<JsonShape> ofFormat(String format) {
        return Optional.ofNullable(Map.of(
                        "json",
                        PLAIN,
                        "changelog-json",
                        CHANGELOG,
                        "debezium-json",
                        DEBEZIUM,
                        "canal-json",
                        CANAL,
                        "maxwell-json",
                        MAXWELL)
                .get(format));
    }

    /** The names of the fields in a message's rows. None if it is not of this shape. */
    public Set<String> fieldsIn(byte[] message) {
        try {
            JsonNode whole = MessageReader.JSON.readTree(message);
            JsonNode envelope = this == DEBEZIUM && whole.has("payload") ? whole.path("payload") : whole;
            Stream<JsonNode> rows = this == PLAIN
                    ? Stream.of(envelope)
                    : Stream.of("before", "after", "data").map(envelope::path);
            return rows.flatMap(row -> row.isArray() ? Streams.stream(row) : Stream.of(row))
                    .flatMap(row -> Streams.stream(row.fieldNames()))
                    .collect(toSet());
        } catch (IOException e) {
            return Set.of();
        }
    }

    ChangelogMode changelogMode() {
        return this == PLAIN ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }
}
