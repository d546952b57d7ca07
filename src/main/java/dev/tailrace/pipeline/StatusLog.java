package dev.tailrace.pipeline;

import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The service's whole log at the default level: every change of state, and a line of figures now and then. */
final class StatusLog {
    private static final Logger LOG = LoggerFactory.getLogger(StatusLog.class);
    private static final String FAULT = "{}  {} [{}]\n  fix: {}";
    private static final Duration WHILE_SNAPSHOTTING = Duration.ofSeconds(10);
    private static final Duration OTHERWISE = Duration.ofSeconds(30);

    private @Nullable Status logged;
    private Instant loggedAt = Instant.EPOCH;

    void note(Status status, Instant now) {
        Duration since = Duration.between(loggedAt, now);
        boolean changed =
                logged == null || logged.state() != status.state() || !Objects.equals(logged.error(), status.error());
        if (!changed && since.compareTo(status.state() == State.SNAPSHOTTING ? WHILE_SNAPSHOTTING : OTHERWISE) < 0) {
            return;
        }
        Status.Fault error = status.error();
        if (error == null) {
            long rate = logged == null ? 0 : (rows(status) - rows(logged)) * 1000 / Math.max(1, since.toMillis());
            LOG.info("{}", line(status, rate));
        } else if (status.state() == State.FAILED) {
            LOG.error(FAULT, status.state(), error.message(), error.code(), error.fix());
        } else {
            LOG.warn(FAULT, status.state(), error.message(), error.code(), error.fix());
        }
        logged = status;
        loggedAt = now;
    }

    void stopped(@Nullable Problem uncommitted) {
        if (uncommitted == null) {
            LOG.info("Stopped, with everything read committed");
        } else {
            LOG.info("Stopped at the last checkpoint: {}", uncommitted.message());
        }
    }

    private static String line(Status status, long rate) {
        String phase = status.state() == State.SNAPSHOTTING
                ? String.format(Locale.ROOT, "%s %.0f%%", status.state(), 100 * status.snapshotProgress())
                : status.state().name();
        String lag =
                status.lagSeconds() == null ? "unknown" : String.format(Locale.ROOT, "%.1f s", status.lagSeconds());
        return String.format(Locale.ROOT, "%s  rows %,d  rate %,d/s  lag %s", phase, rows(status), rate, lag);
    }

    /** The captured table's changes, or for a job with none, the rows from its topics. */
    private static long rows(Status status) {
        Status.Counts counts = status.counts();
        return (counts.source().isEmpty() ? counts.topics() : counts.source())
                .values().stream().mapToLong(Long::longValue).sum();
    }
}
