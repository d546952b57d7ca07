package dev.tailrace.connector.mysql.binlog;

import org.jspecify.annotations.Nullable;

/** A row before and after a change, with a value for each of the table's columns. At least one side is there. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RowChange(Object @Nullable [] before, Object @Nullable [] after) {}
