package dev.tailrace.problem;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Knows the secret values of a pipeline, and keeps them out of text that libraries wrote. */
public final class Secrets {
    private static final String SECRET_WORDS = "(?:password|passwd|pwd|secret|token|jaas[._]config|keystore[._]key)";
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + SECRET_WORDS);
    /** {@code 'password' = 'x'} in a script, with or without its closing quote, and {@code password=x} in a URL. */
    private static final Pattern ASSIGNED_SECRET =
            Pattern.compile("(?i)" + SECRET_WORDS + "(?:'\\s*=?\\s*'(?!\\$\\{)((?:[^']|'')++)|=(?!\\$\\{)([^&'\\s]+))");

    private static final Pattern SECRET_OPTION = Pattern.compile("(?i)(?!jaas)" + SECRET_WORDS + "$");

    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?i)" + SECRET_WORDS + "\\s*=\\s*[\"']?(?!\\$\\{)[^\"'&;\\s]|//[^/@:]+:[^/@]+@");

    /** Shorter values would mask ordinary words and numbers. */
    private static final int SHORTEST_MASKED = 4;

    private final Set<String> values = ConcurrentHashMap.newKeySet();

    public static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    /** Whether an option's value is a secret, or assigns one as a URL or a JAAS line does. */
    public static boolean holdsSecret(String option, String value) {
        return (SECRET_OPTION.matcher(option).find() && !value.isEmpty() && !value.startsWith("${"))
                || ASSIGNMENT.matcher(value).find();
    }

    /** Masks what is assigned to a secret's name. The length is kept, so that columns stay right. */
    public static String maskAssignments(String text) {
        StringBuilder masked = new StringBuilder(text);
        ASSIGNED_SECRET.matcher(text).results().forEach(match -> {
            int group = match.group(1) == null ? 2 : 1;
            masked.replace(
                    match.start(group),
                    match.end(group),
                    "*".repeat(match.group(group).length()));
        });
        return masked.toString();
    }

    public void noteIfSecret(String name, String value) {
        if (isSecret(name) && value.length() >= SHORTEST_MASKED) {
            values.add(value);
            values.add(value.replace("'", "''"));
        }
    }

    public Problem mask(Problem problem) {
        return problem.withMessage(mask(problem.message()));
    }

    public ProblemException mask(ProblemException failure) {
        return new ProblemException(failure.problems().stream().map(this::mask).toList());
    }

    private String mask(String text) {
        String masked = maskAssignments(text);
        for (String value : values) {
            // Only as a whole word: the password `shop` must not hide the table shop.orders.
            masked = masked.replaceAll("(?<![\\w.])" + Pattern.quote(value) + "(?!\\.?\\w)", "******");
        }
        return masked;
    }
}
