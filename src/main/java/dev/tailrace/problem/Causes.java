package dev.tailrace.problem;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import java.util.Optional;

/** Reads a chain of causes, in which Flink and the clients bury the one that matters. */
public final class Causes {
    private Causes() {}

    public static <T> Optional<T> find(Throwable failure, Class<T> type) {
        return Throwables.getCausalChain(failure).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    /** The innermost message, on one line. */
    public static String rootMessage(Throwable failure) {
        return Lists.reverse(Throwables.getCausalChain(failure)).stream()
                .map(Throwable::getMessage)
                .filter(message -> message != null && !message.isBlank())
                .findFirst()
                .orElse(failure.getClass().getSimpleName())
                .strip()
                .replaceAll("\\s*\\R\\s*", " ");
    }
}
