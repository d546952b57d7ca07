package dev.tailrace.problem;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong: what was found, and what to do about it.
 *
 * @param fix what a person can do. Whether it is tried again is for its receiver to say.
 * @param repair null unless the fix is a repair
 */
public record Problem(
        ErrorCode code,
        String message,
        String fix,
        @Nullable Location location,
        @Nullable Repair repair) implements Serializable {
    /**
     * What goes with a fix that is a repair.
     *
     * @param otherFix for a pipeline that cannot be repaired
     * @param unasked whether the repair leaves nothing for a person to decide
     */
    public record Repair(String otherFix, boolean unasked) implements Serializable {}

    public Problem(ErrorCode code, String message, String fix, @Nullable Location location) {
        this(code, message, fix, location, null);
    }

    public Problem(ErrorCode code, String message, String fix) {
        this(code, message, fix, null);
    }

    public static Problem warning(String message, String fix) {
        return new Problem(ErrorCode.WARNING, message, fix);
    }

    public boolean isRepairedUnasked() {
        return repair != null && repair.unasked();
    }

    /** This problem in a pipeline that cannot be repaired. */
    public Problem withoutRepair() {
        return repair == null ? this : new Problem(code, message, repair.otherFix(), location);
    }

    public Problem at(@Nullable Location place) {
        return new Problem(code, message, fix, place, repair);
    }

    public Problem withFix(String other) {
        return new Problem(code, message, other, location, repair);
    }

    Problem withMessage(String other) {
        return new Problem(code, other, fix, location, repair);
    }

    public ProblemException toException() {
        return new ProblemException(List.of(this));
    }

    /** The message behind its place in the script, if it has one. */
    public String headline() {
        return location == null ? message : location + ": " + message;
    }

    public String report() {
        String excerpt = location == null ? "" : location.excerpt() + "\n";
        return headline() + " [" + code + "]\n" + excerpt + "  fix: " + fix;
    }
}
