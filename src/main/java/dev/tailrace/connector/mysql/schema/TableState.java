package dev.tailrace.connector.mysql.schema;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the captured table at one place in the binlog.
 *
 * @param schema the last one known; null before there was one
 * @param current whether that schema is known to still hold
 * @param published whether readers may hold rows of it. Until then no statement can make them wrong.
 * @param retired the names of columns that old messages have, and the table no longer
 */
public record TableState(
        @Nullable TableSchema schema, boolean current, boolean published, Drift drift, Set<String> retired) {
    public static final TableState UNKNOWN = new TableState(null, false, false, Drift.NONE, Set.of());

    /** Why the table may hold other rows than the log has shown. The graver reason comes later. */
    public enum Drift {
        NONE,
        /** It was rebuilt in a way that usually keeps its rows. */
        REBUILT,
        /** Another table took its name, or MySQL may have replaced values while altering it. */
        REPLACED,
        /** A row changed that a foreign key cascades from. */
        CASCADED;

        /** The reason to stop where no repair can follow. */
        public Optional<Problem> asFault() {
            return switch (this) {
                case NONE, REBUILT -> Optional.empty();
                case REPLACED ->
                    Optional.of(ErrorCode.TABLE_CHANGED
                            .needingRepair(
                                    "the captured table was swapped for another, or altered outside strict mode, and MySQL does not log what that did to its rows")
                            .gravest());
                case CASCADED ->
                    Optional.of(ErrorCode.CASCADE_UNSEEN
                            .needingRepair(
                                    "a row changed that a foreign key cascades from, and MySQL does not log what that did to the captured table")
                            .gravest());
            };
        }
    }

    public static TableState of(TableSchema schema) {
        return new TableState(schema, true, true, Drift.NONE, Set.of());
    }

    public TableState drifted(Drift reason) {
        return new TableState(schema, current, published, Comparators.max(drift, reason), retired);
    }

    TableState with(@Nullable TableSchema next, boolean isCurrent, boolean isPublished) {
        return new TableState(next, isCurrent, isPublished, drift, retired);
    }

    TableState retiring(Set<String> names) {
        return new TableState(schema, current, published, drift, Set.copyOf(Sets.union(retired, names)));
    }
}
