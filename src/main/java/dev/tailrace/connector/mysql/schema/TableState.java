package dev.tailrace.connector.mysql.schema;

import com.google.common.collect.Comparators;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the captured table at one place in the binlog.
 *
 * @param schema the last one known; null before there was one
 * @param current whether that schema is known to still hold
 * @param published whether readers may hold rows of it. Until then no statement can make them wrong.
 */
public record TableState(@Nullable TableSchema schema, boolean current, boolean published, Drift drift) {
    public static final TableState UNKNOWN = new TableState(null, false, false, Drift.NONE);

    /** Why the table may hold other rows than the log has shown. The graver reason comes later. */
    public enum Drift {
        NONE,
        /** It was rebuilt in a way that usually keeps its rows. */
        REBUILT,
        /** A row changed that a foreign key cascades from. */
        CASCADED
    }

    public static TableState of(TableSchema schema) {
        return new TableState(schema, true, true, Drift.NONE);
    }

    public TableState drifted(Drift reason) {
        return new TableState(schema, current, published, Comparators.max(drift, reason));
    }
}
