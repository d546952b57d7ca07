package dev.tailrace.pipeline;

import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** Who waits for the repair under way, and when the next may start unasked. */
final class Repairs {
    /** Repairs that nobody asked for take at most a tenth of the time. */
    private static final int REST_PER_REPAIR = 9;

    private CompletableFuture<Comparison> result = new CompletableFuture<>();
    private Instant started;
    private Instant nextUnasked = Instant.MIN;

    Repairs(Instant now) {
        started = now;
    }

    CompletableFuture<Comparison> result() {
        return result;
    }

    boolean isDue(Instant now) {
        return !now.isBefore(nextUnasked);
    }

    void started(Instant now) {
        started = now;
    }

    void finished(Comparison mended, Instant now) {
        nextUnasked = now.plus(Duration.between(started, now).multipliedBy(REST_PER_REPAIR));
        result.complete(mended);
        result = new CompletableFuture<>();
    }

    /** The repair itself stays wanted, and starts again with the job. */
    void interrupted(Problem cause) {
        result.completeExceptionally(cause.toException());
        result = new CompletableFuture<>();
    }
}
