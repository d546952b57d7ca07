package dev.tailrace.judge;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Draws queries. */
final class Queries {
    private static final String ALL = "l.id, l.a, l.b, l.m, l.s";

    /** What the two dialects spell differently is written as {@code [Flink's~MySQL's]}. */
    private static final Pattern CHOICE = Pattern.compile("\\[([^\\[~]*)~([^\\]]*)]");

    private static final Pattern CORRELATED = Pattern.compile("EXISTS|r WHERE r\\.");

    private final Random random;
    private final List<Input> inputs;

    Queries(Random random, List<Input> inputs) {
        this.random = random;
        this.inputs = inputs;
    }

    Query drawOneThatRuns(int depth) {
        return Stream.generate(() -> draw(depth))
                .filter(query -> isPlanned(query.forFlink()))
                .findFirst()
                .orElseThrow();
    }

    /** Flink refuses a lookup beside a correlated subquery, and some windows within two of them. */
    private static boolean isPlanned(String sql) {
        long correlated = CORRELATED.matcher(sql).results().count();
        return sql.contains("SYSTEM_TIME") ? correlated == 0 : correlated < 2 || !sql.contains("INTERVAL");
    }

    private Query draw(int depth) {
        if (depth == 0) {
            Input input = inputs.get(random.nextInt(inputs.size()));
            return !input.timed() || random.nextBoolean()
                    ? input.query()
                    : random.nextBoolean() ? window(input) : lookup(input);
        }
        Query first = draw(depth - 1);
        return switch (random.nextInt(13)) {
            case 0, 1, 2, 3 -> join(first, draw(random.nextInt(depth)));
            case 4, 5 -> subquery(first, draw(random.nextInt(depth)));
            case 6, 7, 8 -> aggregate(first);
            case 9 -> combination(first, draw(random.nextInt(depth)));
            case 10 -> clock(first);
            default -> ranking(first);
        };
    }

    private Query join(Query left, Query right) {
        String kind = oneOf("INNER", "LEFT", "LEFT", "RIGHT", "FULL");
        boolean onKey = random.nextBoolean();
        String on = (onKey ? oneOf("l.id", "l.id", "l.a") + " = r.id" : equality()) + furtherCondition();
        String columns = Row.COLUMNS.stream()
                .map(column -> "%s.%s AS %2$s".formatted(column.equals("id") ? "l" : oneOf("l", "r"), column))
                .collect(joining(", "));
        String text = "SELECT %s FROM $1 l %s JOIN $2 r ON %s";
        String where = random.nextInt(5) == 0 ? " AND " + filter(oneOf("l", "r")) : "";
        String flink = text.formatted(columns, kind, on) + " WHERE TRUE" + where;
        String mysql = kind.equals("FULL")
                ? text.formatted(columns, "LEFT", on) + " WHERE TRUE" + where + " UNION ALL "
                        + "SELECT %s FROM (SELECT *, 1 AS found FROM $1 x) l RIGHT JOIN $2 r ON %s WHERE l.found IS NULL%s"
                                .formatted(columns, on, where)
                : flink;
        return query(
                flink,
                mysql,
                parts -> onKey && kind.matches("INNER|LEFT") && parts.stream().allMatch(Query::hasKey),
                left,
                right);
    }

    private Query subquery(Query outer, Query inner) {

        String not = oneOf("", "NOT ");
        String text = oneOf(
                "SELECT %s FROM $1 l WHERE %sEXISTS (SELECT 1 FROM $2 r WHERE l.a = r.%s%s)"
                        .formatted(ALL, not, number(), oneOf("", " AND l.b < r.b", " AND r.m > 0", " AND l.s <> r.s")),
                "SELECT %s FROM $1 l WHERE l.%s %sIN (SELECT r.%s FROM $2 r)".formatted(ALL, number(), not, number()),
                "SELECT %s FROM $1 l WHERE l.%s %s (SELECT %s FROM $2 r)"
                        .formatted(ALL, number(), oneOf("<", "=", ">="), oneOf("MIN(r.b)", "MAX(r.a)", "COUNT(*)")),
                "SELECT l.id, l.a, (SELECT %s FROM $2 r WHERE r.%s = l.a) AS b, l.m, l.s FROM $1 l"
                        .formatted(oneOf("COUNT(*)", "SUM(r.b)", "MAX(r.b)"), number()));
        return query(text, text, Queries::firstHasKey, outer, inner);
    }

    private Query aggregate(Query input) {
        String values = "%s AS m, %s AS s".formatted(call("m", "SUM", "MIN", "MAX"), call("s", "MIN", "MAX"));
        String having = oneOf("", "", "", " HAVING COUNT(*) > 1", " HAVING SUM(l.b) < 6");
        String key = "l." + number();
        int shape = random.nextInt(6);
        String text =
                switch (shape) {
                    case 0 ->
                        "SELECT [CAST(1 AS BIGINT)~1] AS id, %s AS a, %s AS b, %s FROM $1 l"
                                .formatted(count(), count(), values);
                    case 1, 2 ->
                        "SELECT COALESCE(%s, -9) AS id, %s AS a, %s AS b, %s FROM $1 l GROUP BY %1$s"
                                .formatted(key, count(), count(), values);
                    case 3 ->
                        "SELECT l.id, %s AS a, %s AS b, %s FROM $1 l WHERE l.id IS NOT NULL GROUP BY l.id"
                                .formatted(count(), count(), values);
                    case 4 ->
                        "SELECT COUNT(*) AS id, l.a, %s AS b, %s AS m, l.s FROM $1 l GROUP BY l.a, l.s"
                                .formatted(count(), call("m", "SUM", "MAX"));
                    default ->
                        "SELECT COUNT(*) AS id, l.g AS a, l.h AS b, %s FROM (SELECT x.*, a AS g, id AS h FROM $1 x) l GROUP BY [ROLLUP (l.g, l.h)~l.g, l.h WITH ROLLUP]"
                                .formatted(values);
                };
        return query(text + having, text + having, parts -> shape <= 3, input);
    }

    private Query combination(Query left, Query right) {
        String columns = oneOf(ALL, "l.a AS id, l.a, l.a AS b, [CAST(0 AS DECIMAL(10, 2))~0] AS m, l.s");
        String text = random.nextInt(6) == 0
                ? "SELECT DISTINCT %s FROM $1 l".formatted(columns)
                : "SELECT %s FROM $1 l %s SELECT %1$s FROM $2 l"
                        .formatted(
                                columns,
                                oneOf("UNION", "UNION ALL", "EXCEPT", "EXCEPT ALL", "INTERSECT", "INTERSECT ALL"));
        return query(text, text, parts -> false, left, right);
    }

    /** Rows that tie are equal in every column that is selected, so both engines must choose alike. */
    private Query ranking(Query input) {
        List<String> columns = new ArrayList<>(Row.COLUMNS);
        Collections.shuffle(columns, random);
        String order =
                columns.stream().map(column -> column + oneOf("", " DESC")).collect(joining(", "));
        String partition = number();
        String numbered = "(SELECT x.*, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) AS n FROM $1 x) l";
        String text = oneOf(
                "SELECT %s FROM %s WHERE n = 1".formatted(ALL, numbered.formatted(partition, order)),
                "SELECT %s FROM %s WHERE n <= 2".formatted(ALL, numbered.formatted(partition, order)),
                "SELECT l.id, l.a, [n~CAST(n AS SIGNED)] AS b, l.m, l.s FROM %s WHERE n <= 3"
                        .formatted(numbered.formatted(partition, order)),
                "SELECT %s FROM $1 l ORDER BY %s LIMIT 3%s".formatted(ALL, order, oneOf("", " OFFSET 1")));
        return query(text, text, Queries::firstHasKey, input);
    }

    private Query window(Input input) {
        String select = "SELECT [SECOND(%s)~w] AS id, "
                + "%s AS a, %s AS b, %s AS m, %s AS s FROM "
                        .formatted(count(), count(), call("m", "SUM", "MAX"), call("s", "MIN"));
        String ends = "(SELECT x.*, id DIV 3 * 3 + 3 AS w FROM %1$s x%%s) l GROUP BY w".formatted(input.name());
        String second = " UNION ALL SELECT x.*, id DIV 3 * 3 + 6 FROM %s x".formatted(input.name());
        String table = "%s(TABLE " + input.name() + ", DESCRIPTOR(ts), INTERVAL '3' SECOND%s)";
        String six = ", INTERVAL '6' SECOND";
        String grouped = "(SELECT * FROM %s) l GROUP BY window_start, window_end";
        return switch (random.nextInt(4)) {
            case 0 ->
                windows(select, "window_end", grouped.formatted(table.formatted("TUMBLE", "")), ends.formatted(""));
            case 1 ->
                windows(select, "window_end", grouped.formatted(table.formatted("HOP", six)), ends.formatted(second));
            case 2 ->
                windows(
                        select,
                        "window_end",
                        grouped.formatted(table.formatted("CUMULATE", six)),
                        ends.formatted(second + " WHERE MOD(id, 6) < 3"));
            default ->
                windows(
                        select,
                        "TUMBLE_END(ts, INTERVAL '3' SECOND)",
                        input.name() + " l GROUP BY TUMBLE(ts, INTERVAL '3' SECOND)",
                        ends.formatted(""));
        };
    }

    private static Query windows(String select, String end, String flink, String mysql) {
        return query(select.formatted(end) + flink, select.formatted(end) + mysql, parts -> true);
    }

    private Query lookup(Input input) {
        String text =
                "SELECT l.id, l.a, r.n AS b, l.m, l.s FROM %s l %s JOIN %s [FOR SYSTEM_TIME AS OF l.pt AS~] r ON r.code = l.%s%s"
                        .formatted(
                                input.name(),
                                oneOf("INNER", "LEFT"),
                                Input.CODES,
                                number(),
                                oneOf("", " AND r.n > 1", " AND r.n <> l.b"));
        return query(text, text, parts -> false);
    }

    /** The values are not the same twice, and make no difference as long as each row is taken back with its own. */
    private Query clock(Query input) {
        String text = "SELECT %s FROM (SELECT x.*, %s AS c FROM $1 x) l%s"
                .formatted(
                        ALL,
                        oneOf("RAND()", "[CHAR_LENGTH(UUID()) + RAND()~1]", "[UNIX_TIMESTAMP()~1]"),
                        input.hasKey() && random.nextBoolean() ? " GROUP BY " + ALL + ", c" : " WHERE c >= 0");
        return query(text, text, Queries::firstHasKey, input);
    }

    private String equality() {
        return oneOf(
                "l.%s = r.%s".formatted(number(), number()),
                "l.a = r.a AND l.s = r.s",
                "l.s = r.s",
                "l.a [IS NOT DISTINCT FROM~<=>] r.b",
                "l.a > r.b + 1");
    }

    private String furtherCondition() {
        return oneOf(
                "",
                "",
                "",
                " AND l.b < r.b",
                " AND l.m >= r.m",
                " AND (l.a + r.b > 3 OR l.s = r.s)",
                " AND " + filter("r"));
    }

    private String filter(String table) {
        return table + oneOf(".b > 1", ".a IS NULL", ".s <> 'x'", ".m < 5");
    }

    private String count() {
        return oneOf(
                "COUNT(*)",
                call("b", "COUNT", "SUM", "MIN", "MAX"),
                call("a", "COUNT", "SUM", "MIN", "MAX"),
                "[AVG(l.b)~SUM(l.b) DIV COUNT(l.b)]");
    }

    private String call(String column, String... functions) {
        String start = oneOf(functions) + oneOf("(", "(", "(DISTINCT ");
        return random.nextInt(4) > 0
                ? start + "l." + column + ")"
                : "%s[l.%s) FILTER (WHERE %s)~CASE WHEN %3$s THEN l.%2$s END)]".formatted(start, column, filter("l"));
    }

    private String number() {
        return oneOf("id", "a", "b");
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static Query query(String flink, String mysql, Predicate<List<Query>> keepsId, Query... parts) {
        return new Query(
                CHOICE.matcher(flink).replaceAll("$1"),
                CHOICE.matcher(mysql).replaceAll("$2"),
                List.of(parts),
                keepsId);
    }

    private static boolean firstHasKey(List<Query> parts) {
        return parts.get(0).hasKey();
    }
}
