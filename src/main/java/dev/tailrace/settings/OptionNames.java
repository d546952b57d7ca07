package dev.tailrace.settings;

import java.util.Collection;
import java.util.Locale;

/** Gives an option that was passed through the environment its real key back. */
public final class OptionNames {
    private OptionNames() {}

    /** The known key with this environment form, so that nobody has to spell out which {@code _} is a dash. */
    public static String resolve(String written, Collection<String> knownKeys) {
        return knownKeys.stream()
                .filter(key -> Environment.environmentForm(key).equals(written))
                .findFirst()
                .orElseGet(() -> dotted(written));
    }

    /** {@code A_B__C} is {@code a.b-c}. A key that is not in environment form stays as it is. */
    static String dotted(String written) {
        return written.matches("[A-Z0-9_]+")
                ? written.toLowerCase(Locale.ROOT).replace("__", "-").replace('_', '.')
                : written;
    }
}
