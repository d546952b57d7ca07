package dev.tailrace.connector.owner;

import dev.tailrace.problem.Problem;
import java.util.Map;
import java.util.Optional;

/**
 * A few named texts that a store keeps beside one output, for ever. Its failures are problems. One thread uses it at a
 * time. Entries whose names start with {@code claim-}, {@code question-} or {@code answer-} are this package's.
 */
public interface Register extends AutoCloseable {
    /** All that was put before this call. It creates nothing, and is empty if there is no register yet. */
    Map<String, String> read();

    /** Durable and whole when it returns. It creates the register if that is missing. */
    void put(String name, String text);

    void remove(String name);

    /** Whether the output was deleted or emptied since it was claimed, which frees it for another pipeline. */
    default boolean isVacated() {
        return false;
    }

    /** Why a pipeline with no state cannot write the output that it claimed earlier, if it cannot. Changes nothing. */
    default Optional<Problem> refusalWithoutState(Claim earlier) {
        return Optional.empty();
    }

    /** Comes at every start of a job, once the claim is entered. */
    default void claimed() {}

    @Override
    void close();
}
