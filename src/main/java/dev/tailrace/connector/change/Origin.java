package dev.tailrace.connector.change;

import org.jspecify.annotations.Nullable;

/** Where in MySQL a change comes from. */
public record Origin(
        String database,
        String table,
        boolean snapshot,
        long epochMillis,
        String file,
        long position,
        @Nullable String gtid) {}
