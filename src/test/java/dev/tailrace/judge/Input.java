package dev.tailrace.judge;

import dev.tailrace.acceptance.Scripts;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * A table that the queries read. MySQL has its rows too, to give the right answer.
 *
 * @param format that of a changelog topic
 * @param timed whether it has both kinds of time. A row's event time is its id in seconds, so most rows are late
 */
record Input(String name, Kind kind, String format, boolean nullable, boolean timed) {
    static final List<String> FORMATS =
            List.of("debezium-json", "debezium-json", "changelog-json", "canal-json", "maxwell-json");

    /** The table to look rows up in, which never changes. */
    static final String CODES = "codes";

    private static final String TIMES =
            ", pt AS PROCTIME(), ts AS TO_TIMESTAMP_LTZ(id * 1000, 3), WATERMARK FOR ts AS ts";

    enum Kind {
        CAPTURED,
        KEYED,
        UNKEYED,
        UPSERTED,
        APPENDED
    }

    boolean hasKey() {
        return kind != Kind.UNKEYED && kind != Kind.APPENDED;
    }

    Query query() {
        String all = "SELECT id, a, b, m, s FROM " + name;
        return new Query(all, all, List.of(), parts -> hasKey());
    }

    String forMySql() {
        return "CREATE TABLE %s (id BIGINT NOT NULL%s, %s)"
                .formatted(
                        name,
                        kind == Kind.APPENDED ? "" : " PRIMARY KEY",
                        values("VARCHAR(40) COLLATE utf8mb4_0900_bin"));
    }

    String forFlink() {
        String columns = "id BIGINT NOT NULL, " + values("STRING") + (timed ? TIMES : "")
                + (hasKey() ? ", PRIMARY KEY (id) NOT ENFORCED" : "");
        return switch (kind) {
            case CAPTURED -> Scripts.captured(name, columns);
            case KEYED, UNKEYED -> Scripts.topic(name, columns, format);
            case UPSERTED -> Scripts.upsertTopic(name, columns);
            case APPENDED -> Scripts.topic(name, columns, "json");
        };
    }

    /** Either row may be null, but not both. */
    List<String> messages(Row before, Row after) {
        String old = before == null ? null : before.json();
        String next = after == null ? null : after.json();
        if (kind == Kind.UPSERTED || kind == Kind.APPENDED) {
            return Collections.singletonList(next);
        }
        String type = old == null ? "insert" : next == null ? "delete" : "update";
        String data = next == null ? old : next;
        return switch (format) {
            case "canal-json" ->
                List.of("{\"data\":[%s],\"old\":[%s],\"type\":\"%s\"}"
                        .formatted(data, old, type.toUpperCase(Locale.ROOT)));
            case "maxwell-json" -> List.of("{\"type\":\"%s\",\"data\":%s,\"old\":%s}".formatted(type, data, old));
            case "changelog-json" ->
                type.equals("update")
                        ? List.of(changelog(old, "-U"), changelog(next, "+U"))
                        : List.of(changelog(data, old == null ? "+I" : "-D"));
            default ->
                List.of("{\"before\":%s,\"after\":%s,\"op\":\"%s\"}"
                        .formatted(old, next, old == null ? "c" : type.charAt(0)));
        };
    }

    private static String changelog(String row, String op) {
        return "{\"data\":%s,\"op\":\"%s\"}".formatted(row, op);
    }

    private String values(String textType) {
        return "a BIGINT%1$s, b BIGINT%1$s, m DECIMAL(10, 2)%1$s, s %2$s%1$s"
                .formatted(nullable ? "" : " NOT NULL", textType);
    }
}
