package dev.tailrace.problem;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a mistyped name was meant to be. */
public final class Suggestions {
    private Suggestions() {}

    /** A name that was cut short counts as nearer than any other. */
    public static Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream()
                .min(Comparator.comparing((String candidate) -> !candidate.startsWith(typed))
                        .thenComparingInt(candidate -> distance(typed, candidate)));
    }

    /** The nearest name, if it is close enough to be a slip of the hand. */
    public static Optional<String> nearMiss(String typed, Collection<String> known) {
        return nearest(
                typed,
                known.stream()
                        .filter(candidate -> distance(typed, candidate) <= Math.max(2, typed.length() / 4))
                        .toList());
    }

    private static int distance(String left, String right) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
    }
}
