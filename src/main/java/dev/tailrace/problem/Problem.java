package dev.tailrace.problem;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that is wrong: what was found, and what to do about it. */
public record Problem(
        ErrorCode code,
        String message,
        String fix,
        @Nullable Location location) implements Serializable {
    public Problem(ErrorCode code, String message, String fix) {
        this(code, message, fix, null);
    }

    public Problem at(@Nullable Location place) {
        return new Problem(code, message, fix, place);
    }

    public Problem withFix(String other) {
        return new Problem(code, message, other, location);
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
