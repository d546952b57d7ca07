package dev.tailrace.problem;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong: what was found, and what to do about it.
 *
 * @param fix what a person can do. Whether it is tried again is for its receiver to say.
 * @param onlyNeedsRepair whether a repair mends it with nothing for a person to decide
 */
public record Problem(
        ErrorCode code,
        String message,
        String fix,
        @Nullable Location location,
        boolean onlyNeedsRepair) implements Serializable {
    public Problem(ErrorCode code, String message, String fix, @Nullable Location location) {
        this(code, message, fix, location, false);
    }

    public Problem(ErrorCode code, String message, String fix) {
        this(code, message, fix, null);
    }

    public Problem at(@Nullable Location place) {
        return new Problem(code, message, fix, place, onlyNeedsRepair);
    }

    public Problem withFix(String other) {
        return new Problem(code, message, other, location, onlyNeedsRepair);
    }

    Problem withMessage(String other) {
        return new Problem(code, other, fix, location, onlyNeedsRepair);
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
