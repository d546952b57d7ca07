package dev.tailrace.connector.mysql.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Comparators;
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
 * @param retired null, except in state of format version 1, which let old messages keep their columns. There it has
 *     some of the names that the table had lost.
 */
public record TableState(
        @Nullable TableSchema schema,
        boolean current,
        boolean published,
        Drift drift,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Set<String> retired) {
    public static final TableState UNKNOWN = new TableState(null, false, false, Drift.NONE, null);

    /** Why the table may hold other rows than the log has shown. The graver reason comes later. */
    public enum Drift {
        NONE,
        /** It was rebuilt in a way that usually keeps its rows. */
        REBUILT,
        /** Old messages have other columns than it has. */
        RESHAPED,
        /** Another table took its name, or MySQL may have replaced values while altering it. */
        REPLACED,
        /** A row changed that a foreign key cascades from. */
        CASCADED;

        /** Whether the old side of a logged change may be another row than the one that was published. */
        public boolean outdatesMessages() {
            return compareTo(RESHAPED) >= 0;
        }

        /** Whether every change is still in the log, so that a repair, which skips the backlog, can wait for it. */
        public boolean canWait() {
            return compareTo(RESHAPED) <= 0;
        }

        /** The reason to stop where no repair can follow. */
        public Optional<Problem> asFault() {
            return switch (this) {
                case NONE, REBUILT, RESHAPED -> Optional.empty();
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
        return new TableState(schema, true, true, Drift.NONE, null);
    }

    public TableState drifted(Drift reason) {
        return new TableState(schema, current, published, Comparators.max(drift, reason), retired);
    }

    TableState with(@Nullable TableSchema next, boolean isCurrent, boolean isPublished) {
        return new TableState(next, isCurrent, isPublished, drift, retired);
    }

    /** State of format version 1 as today's, once it is known whether its topic has messages with other columns. */
    public TableState upgraded(boolean reshaped) {
        return new TableState(schema, current, published, drift, null).drifted(reshaped ? Drift.RESHAPED : Drift.NONE);
    }
}
