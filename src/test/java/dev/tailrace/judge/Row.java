package dev.tailrace.judge;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A row of any table. The values are few, so that they meet often. */
record Row(long id, Long a, Long b, BigDecimal m, String s) {
    static final List<String> COLUMNS = List.of("id", "a", "b", "m", "s");
    static final int IDS = 8;

    private static final List<String> TEXTS = List.of("", "x", "y", "longer than eight bytes");

    static Row draw(Random random, boolean nullable) {
        BooleanSupplier isNull = () -> nullable && random.nextInt(5) == 0;
        return new Row(
                random.nextInt(IDS),
                isNull.getAsBoolean() ? null : (Long) (long) random.nextInt(4),
                isNull.getAsBoolean() ? null : (Long) (long) random.nextInt(-1, 6),
                isNull.getAsBoolean() ? null : BigDecimal.valueOf(random.nextInt(-2, 9) * 125L, 2),
                isNull.getAsBoolean() ? null : TEXTS.get(random.nextInt(TEXTS.size())));
    }

    /** As results are compared. */
    static String describe(Stream<String> values) {
        return values.map(value -> value != null && value.matches("-?[\\d.E+]+")
                        ? new BigDecimal(value).stripTrailingZeros().toPlainString()
                        : String.valueOf(value))
                .collect(joining("|"));
    }

    static String describe(JsonNode row) {
        return describe(COLUMNS.stream().map(column -> row.path(column).asText(null)));
    }

    String json() {
        return "{\"id\":%s,\"a\":%s,\"b\":%s,\"m\":%s,\"s\":%s}"
                .formatted(id, a, b, m, s == null ? null : '"' + s + '"');
    }

    String sql() {
        return "(%s, %s, %s, %s, %s)".formatted(id, a, b, m, s == null ? null : "'" + s + "'");
    }
}
