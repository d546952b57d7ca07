package dev.tailrace.acceptance;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.testbed.MySql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A topic of full envelopes, folded into the table that it describes. It refuses what only a repeat or a gap explains. */
final class Fold {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final Map<String, JsonNode> rows = new HashMap<>();

    private Fold() {}

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Fold of(List<ConsumerRecord<String, String>> messages) {
        Fold fold = new Fold();
        for (ConsumerRecord<String, String> message : messages) {
            JsonNode change = parse(message.value());
            JsonNode before = change.path("before");
            JsonNode known = change.path("after").isNull()
                    ? fold.rows.remove(message.key())
                    : fold.rows.put(message.key(), change.path("after"));
            checkState(known == null ? before.isNull() : known.equals(before), "%s follows %s", message.value(), known);
        }
        return fold;
    }

    /** Up to ten rows that only one side has. The table's values are as MySQL prints them, not as the service reads them. */
    List<String> differencesTo(MySql mysql, String database, String table) throws SQLException {

        List<List<String>> columns = mysql.rows(
                "SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = '%s' AND TABLE_NAME = '%s' ORDER BY ORDINAL_POSITION"
                        .formatted(database, table));
        columns.forEach(column -> checkHas(column.get(0)));
        String select = columns.stream()
                .map(column -> printed("`" + column.get(0) + "`", column.get(1)))
                .collect(joining(", "));
        Multiset<List<String>> inTable = HashMultiset.create();
        try (Connection connection = mysql.connect()) {
            Queries.execute(connection, "SET time_zone = '+00:00', sql_mode = ''");
            for (List<String> row :
                    Queries.rows(connection, "SELECT %s FROM `%s`.`%s`".formatted(select, database, table))) {
                inTable.add(normalized(columns, row::get));
            }
        }
        Multiset<List<String>> inTopic = HashMultiset.create();
        for (JsonNode row : rows.values()) {
            inTopic.add(normalized(
                    columns, index -> row.get(columns.get(index).get(0)).asText("NULL")));
        }
        return Stream.concat(
                        Multisets.difference(inTable, inTopic).stream()
                                .map(row -> "only in the table: " + row)
                                .limit(5),
                        Multisets.difference(inTopic, inTable).stream()
                                .map(row -> "only in the topic: " + row)
                                .limit(5))
                .toList();
    }

    private void checkHas(String column) {
        rows.values().forEach(row -> checkState(row.has(column), "%s lacks the column %s", row, column));
    }

    private static String printed(String column, String type) {
        String text =
                switch (type) {
                    case "bit", "year" -> "CAST(" + column + " AS UNSIGNED)";
                    case "binary", "varbinary", "blob", "longblob" -> "REPLACE(TO_BASE64(" + column + "), '\\n', '')";
                    case "vector" -> "TO_BASE64(UNHEX(HEX(" + column + ")))";
                    default -> column;
                };
        // As text, MySQL cuts a DOUBLE to 22 characters.
        return type.matches("float|double")
                ? "CAST(" + column + " AS DOUBLE)"
                : "COALESCE(CONVERT(" + text + " USING utf8mb4), 'NULL')";
    }

    private static List<String> normalized(List<List<String>> columns, IntFunction<String> values) {
        return IntStream.range(0, columns.size())
                .mapToObj(index ->
                        normalized(values.apply(index), columns.get(index).get(1)))
                .toList();
    }

    private static String normalized(String value, String type) {
        if (value.equals("NULL") || (value.isEmpty() && type.matches("float|double"))) {
            return "NULL";
        }
        return switch (type) {
            case "float" -> String.valueOf(Float.parseFloat(value) + 0f);
            case "double" -> String.valueOf(Double.parseDouble(value) + 0d);
            case "decimal" -> new BigDecimal(value).stripTrailingZeros().toPlainString();
            case "date", "datetime", "timestamp" ->
                value.contains("-00")
                        ? "NULL"
                        : value.replace("Z", "")
                                .replaceFirst("(\\.\\d*?)0*$", "$1")
                                .replaceFirst("\\.$", "");
            default -> value;
        };
    }
}
