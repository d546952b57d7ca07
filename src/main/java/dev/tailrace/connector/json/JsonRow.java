package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** A row that is JSON already. A {@link MessageWriter} takes it in place of one that is not. */
public record JsonRow(String json) {
    public static @Nullable JsonRow of(byte @Nullable [] json) {
        return json == null ? null : new JsonRow(new String(json, UTF_8));
    }
}
