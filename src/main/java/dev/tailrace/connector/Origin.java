package dev.tailrace.connector;

import org.jspecify.annotations.Nullable;

/**
 * Where in MySQL a change comes from.
 *
 * <p>A SQL row has no room for this, so the source shows it to the operators chained behind it for as long as it
 * emits the change. Behind a join or an aggregate a row has no single origin, and there is none to be seen.
 */
public record Origin(
        String database,
        String table,
        boolean snapshot,
        long epochMillis,
        String file,
        long position,
        @Nullable String gtid) {
    private static final ThreadLocal<@Nullable Origin> EMITTING = new ThreadLocal<>();

    public static @Nullable Origin current() {
        return EMITTING.get();
    }

    public static void setCurrent(@Nullable Origin origin) {
        EMITTING.set(origin);
    }
}
