package dev.tailrace.problem;

import java.util.function.UnaryOperator;

/** The stable names of what can go wrong. docs/errors.md lists each with its cure. */
public enum ErrorCode {
    SETTING_INVALID(false),
    SCRIPT_INVALID(false),
    STATE_LOCKED(false),
    STATE_UNWRITABLE(true),
    STATE_DAMAGED(false),
    STATE_MISMATCH(false),
    STATE_FORMAT_UNKNOWN(false),
    MYSQL_UNREACHABLE(true),
    MYSQL_ACCESS_DENIED(false),
    MYSQL_UNSUITABLE(false),
    TABLE_NOT_FOUND(false),
    TABLE_MISMATCH(false),
    MYSQL_REFUSED(false),
    VALUE_DOES_NOT_FIT(false),
    TABLE_EMPTIED(false),
    TABLE_CHANGED(false),
    SCHEMA_UNKNOWN(false),
    BINLOG_UNUSABLE(false),
    BINLOG_GONE(false),
    SERVER_REPLACED(false),
    KAFKA_UNREACHABLE(true),
    KAFKA_REFUSED(false),
    TOPIC_MISSING(true),
    TOPIC_GAP(false),
    TOPIC_BEHIND(false),
    TOPIC_AHEAD(false),
    MESSAGE_TOO_LARGE(false),
    KEYS_COLLIDE(false),
    OUTPUT_OWNED(false),
    OUT_OF_MEMORY(false),
    TARGET_AHEAD(false),
    TARGET_BEHIND(false),
    LAKE_UNREACHABLE(true),
    LAKE_GAP(false),
    METASTORE_UNREACHABLE(true),
    CLUSTER_UNREACHABLE(true),
    CLUSTER_UNSUITABLE(false),
    VIEW_TOO_LARGE(false),
    RECORD_UNREADABLE(false),
    QUERY_FAILED(false),
    CHECKPOINTS_STALLED(true),
    NOT_RUNNING(false),
    NOT_COMPARABLE(false),
    CASCADE_UNSEEN(false),

    WARNING(false),
    JOB_FAILED(true);

    private final boolean isTransient;

    ErrorCode(boolean isTransient) {
        this.isTransient = isTransient;
    }

    /** Whether trying again, with nothing changed on our side, can help. */
    public boolean isTransient() {
        return isTransient;
    }

    public ProblemException failure(String message, String fix) {
        return new Problem(this, message, fix).toException();
    }

    public ProblemException needingRepair(String message) {
        return needingRepair(message, repair -> repair);
    }

    /** The fix is put around the words for a repair, or for whatever takes a repair's place. */
    public ProblemException needingRepair(String message, UnaryOperator<String> fix) {
        return new Problem(
                        this,
                        message,
                        fix.apply(Fixes.REPAIR),
                        null,
                        new Problem.Repair(fix.apply(Fixes.START_AGAIN), false))
                .toException();
    }

    /** For lost output, which takes a repair where one can bring it back, and otherwise a new start. */
    public ProblemException loss(String message, boolean repairable) {
        return repairable
                ? new Problem(this, message, Fixes.REPAIR, null, new Problem.Repair(Fixes.START_AGAIN, true))
                        .toException()
                : failure(message, Fixes.START_AGAIN);
    }
}
