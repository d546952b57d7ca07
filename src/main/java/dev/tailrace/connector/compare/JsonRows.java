package dev.tailrace.connector.compare;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Rows as JSON, some of them published before the table's columns changed. */
public final class JsonRows {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private JsonRows() {}

    /** On the columns that both have.  */
    public static boolean agree(byte[] left, byte[] right) {
        if (Arrays.equals(left, right)) {
            return true;
        }
        JsonNode other = parse(right);
        JsonNode row = parse(left);
        return row.isObject()
                && other.isObject()
                && row.properties().stream()
                        .allMatch(field ->
                                !other.has(field.getKey()) || agree(field.getValue(), other.get(field.getKey())));
    }

    public static List<String> fieldNames(byte[] row) {
        return ImmutableList.copyOf(parse(row).fieldNames());
    }

    /** A widened DECIMAL has more zeros. */
    private static boolean agree(JsonNode left, JsonNode right) {
        return (left.isNumber() && right.isNumber())
                ? left.decimalValue().compareTo(right.decimalValue()) == 0
                : left.equals(right);
    }

    private static JsonNode parse(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }
}
