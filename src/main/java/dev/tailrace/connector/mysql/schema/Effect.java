package dev.tailrace.connector.mysql.schema;

import dev.tailrace.connector.mysql.server.TableName;
import org.jspecify.annotations.Nullable;

/** What a statement in the binlog does to one table. */
public sealed interface Effect
        permits Effect.Created, Effect.Renamed, Effect.Emptied, Effect.Dropped, Effect.Written, Alteration {
    /** A dropped database has the empty name as its table. */
    TableName table();

    default boolean touches(TableName other) {
        return table().equals(other) || table().equals(new TableName(other.database(), ""));
    }

    /** With its columns, or like another table, or with neither if the statement was not understood. */
    record Created(
            TableName table,
            @Nullable TableSchema schema,
            @Nullable TableName like) implements Effect {}

    record Renamed(TableName table, TableName to) implements Effect {
        @Override
        public boolean touches(TableName other) {
            return table.equals(other) || to.equals(other);
        }
    }

    /** Rows came or went with no row events. */
    record Emptied(TableName table, String how) implements Effect {}

    record Dropped(TableName table) implements Effect {}

    /** A write was logged as its SQL text. */
    record Written(TableName table) implements Effect {}
}
