package dev.tailrace.connector.compare;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows as JSON, some of them published before the table's columns changed. */
public final class JsonRows {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    /** A tree takes several times its text. Larger rows go by their bytes, which at worst publishes one again. */
    private static final int LARGEST_PARSED = 1 << 20;

    private JsonRows() {}

    /** Whether they have the same columns, in any order, with the same values. */
    public static boolean agree(byte[] left, byte[] right) {
        if (Arrays.equals(left, right)) {
            return true;
        }
        JsonNode other = parse(right);
        JsonNode row = parse(left);
        return row.isObject()
                && other.isObject()
                && row.size() == other.size()
                && row.properties().stream().allMatch(field -> agree(field.getValue(), other.path(field.getKey())));
    }

    /** Whether a column is gone, and its value with it. That of a renamed column is still there. */
    public static boolean losesAValue(byte[] old, byte[] next) {
        List<String> gone = new ArrayList<>(fieldNames(old));
        gone.removeAll(fieldNames(next));
        if (gone.isEmpty()) {
            return false;
        }
        JsonNode kept = parse(next);
        return gone.stream()
                .map(parse(old)::path)
                .anyMatch(value -> !value.isNull() && !Iterables.contains(kept, value));
    }

    /** Empty for what is not a JSON object. */
    public static List<String> fieldNames(byte[] row) {
        try (JsonParser json = JSON.createParser(row)) {
            List<String> names = new ArrayList<>();
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                names.add(name);
                json.nextToken();
                json.skipChildren();
            }
            return names;
        } catch (IOException e) {
            return List.of();
        }
    }

    /** A widened DECIMAL has more zeros. */
    private static boolean agree(JsonNode left, JsonNode right) {
        return (left.isNumber() && right.isNumber())
                ? left.decimalValue().compareTo(right.decimalValue()) == 0
                : left.equals(right);
    }

    private static JsonNode parse(byte[] json) {
        try {
            return json.length > LARGEST_PARSED ? MissingNode.getInstance() : JSON.readTree(json);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }
}
