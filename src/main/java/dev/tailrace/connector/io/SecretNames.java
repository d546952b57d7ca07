package dev.tailrace.connector.io;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.FileVariables;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job for a cluster holds the names of its secrets. A worker looks them up in its own environment when it connects. */
public final class SecretNames {
    /** Kafka's clients take this form for a call to the configuration provider of this name. */
    public static final String PROVIDER = "tailrace";

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{" + PROVIDER + ":(\\w+)}");

    private SecretNames() {}

    public static String reference(String variable) {
        return "${" + PROVIDER + ":" + variable + "}";
    }

    public static boolean areIn(Map<String, String> options) {
        return options.values().stream().anyMatch(REFERENCE.asPredicate());
    }

    public static String without(String text) {
        return REFERENCE.matcher(text).replaceAll("");
    }

    public static String resolve(String text) {
        return REFERENCE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(lookUp(match.group(1))));
    }

    public static String lookUp(String variable) {
        return FileVariables.lookUp(variable, name -> Optional.ofNullable(System.getenv(name)))
                .orElseThrow(() -> ErrorCode.CLUSTER_UNSUITABLE.failure(
                        "a process of the cluster does not have the secret " + variable,
                        "set %s or %1$s_FILE for the job manager and every task manager, and resume"
                                .formatted(variable)));
    }
}
