package dev.tailrace.judge;

import dev.tailrace.acceptance.Scripts;
import java.util.List;

/** A table that the queries read. MySQL has its rows too, to give the right answer. */
record Input(String name, Kind kind, boolean nullable) {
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
        String columns =
                "id BIGINT NOT NULL, " + values("STRING") + (hasKey() ? ", PRIMARY KEY (id) NOT ENFORCED" : "");
        return switch (kind) {
            case CAPTURED -> Scripts.captured(name, columns);
            case KEYED, UNKEYED -> Scripts.topic(name, columns, "debezium-json");
            case UPSERTED -> Scripts.upsertTopic(name, columns);
            case APPENDED -> Scripts.topic(name, columns, "json");
        };
    }

    /** Either row may be null, but not both. */
    String message(Row before, Row after) {
        if (kind == Kind.UPSERTED || kind == Kind.APPENDED) {
            return after == null ? null : after.json();
        }
        return "{\"before\":%s,\"after\":%s,\"op\":\"%s\"}"
                .formatted(
                        before == null ? null : before.json(),
                        after == null ? null : after.json(),
                        before == null ? "c" : after == null ? "d" : "u");
    }

    private String values(String textType) {
        return "a BIGINT%1$s, b BIGINT%1$s, m DECIMAL(10, 2)%1$s, s %2$s%1$s"
                .formatted(nullable ? "" : " NOT NULL", textType);
    }
}
