package dev.tailrace.pipeline;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;

/** When the next attempt may be made. */
final class Backoff {
    private static final Duration SHORTEST = Duration.ofMillis(500);
    private static final Duration LONGEST = Duration.ofSeconds(10);

    private Instant nextAttempt = Instant.MIN;
    private Duration delay = SHORTEST;

    boolean isOver(Instant now) {
        return !now.isBefore(nextAttempt);
    }

    void waitBriefly(Instant now) {
        nextAttempt = now.plus(SHORTEST);
    }

    void waitLonger(Instant now) {
        nextAttempt = now.plus(delay);
        delay = Comparators.min(delay.multipliedBy(2), LONGEST);
    }

    void reset() {
        nextAttempt = Instant.MIN;
        delay = SHORTEST;
    }
}
