package dev.tailrace.judge;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.tailrace.acceptance.Scripts;
import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A query, and the sink that it fills. */
record Result(String name, Query query, Sink sink) {
    enum Sink {
        VIEW,
        CHANGELOG,
        DEBEZIUM,
        UPSERTS,
        TARGET
    }

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String COLUMNS = "id BIGINT, a BIGINT, b BIGINT, m DECIMAL(38, 2), s STRING";

    /** For a query with no key of its own. Equal rows then share one, and the planner knows nothing of it. */
    private static final String WHOLE_ROW = Row.COLUMNS.stream()
            .map("COALESCE(CAST(%s AS STRING), '-')"::formatted)
            .collect(joining(", ", "CONCAT_WS('|', ", ")"));

    String forFlink() {
        String rows = query.forFlink();
        if (sink == Sink.VIEW) {
            return "CREATE VIEW %s AS %s;\nSELECT * FROM %1$s;\n".formatted(name, rows);
        }
        String keyed = COLUMNS + (query.hasKey() ? ", PRIMARY KEY (id)" : ", k VARCHAR(200), PRIMARY KEY (k)")
                + " NOT ENFORCED";
        String table =
                switch (sink) {
                    case CHANGELOG -> Scripts.topic(name, COLUMNS, "changelog-json");
                    case DEBEZIUM -> Scripts.topic(name, COLUMNS, "debezium-json");
                    case UPSERTS -> Scripts.upsertTopic(name, keyed);
                    default -> Scripts.target(name, keyed);
                };
        return table
                + "INSERT INTO %s SELECT q.*%s FROM (%s) q;\n"
                        .formatted(name, isKeyed() && !query.hasKey() ? ", " + WHOLE_ROW : "", rows);
    }

    List<String> expected(Stage stage) throws SQLException {
        return stage.answer(query, isKeyed());
    }

    List<String> found(Stage stage, Service service) throws Exception {
        return switch (sink) {
            case VIEW ->
                Streams.stream(service.view(name).path("rows"))
                        .map(Row::describe)
                        .sorted()
                        .toList();
            case TARGET -> stage.rowsOf(name);
            case UPSERTS -> newest(stage.messages(name));
            case CHANGELOG, DEBEZIUM -> fold(stage.messages(name));
        };
    }

    private boolean isKeyed() {
        return sink == Sink.UPSERTS || sink == Sink.TARGET;
    }

    private static List<String> newest(List<ConsumerRecord<String, String>> messages) {
        Map<String, String> rows = new HashMap<>();
        messages.forEach(message -> rows.put(message.key(), message.value()));
        return rows.values().stream()
                .filter(Objects::nonNull)
                .map(row -> Row.describe(parse(row)))
                .sorted()
                .toList();
    }

    private static List<String> fold(List<ConsumerRecord<String, String>> messages) {
        Multiset<String> rows = HashMultiset.create();
        for (ConsumerRecord<String, String> message : messages) {
            if (message.value() != null) {
                JsonNode change = parse(message.value());
                boolean adds = change.path("op").asText().matches("c|\\+.");
                String row = Row.describe(change.path(change.has("data") ? "data" : adds ? "after" : "before"));
                if (adds) {
                    rows.add(row);
                } else if (!rows.remove(row)) {
                    rows.add("taken back, but never given: " + row);
                }
            }
        }
        return rows.stream().sorted().toList();
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new AssertionError(json, e);
        }
    }
}
