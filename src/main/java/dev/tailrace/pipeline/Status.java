package dev.tailrace.pipeline;

import dev.tailrace.engine.Readings;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code GET /pipeline}. A value that is not known, or does not apply, is null.
 *
 * @param position in the binlog, as file:offset
 * @param lagSeconds the age of the oldest change that may not have been read
 * @param snapshotProgress from 0 to 1
 * @param binlogRetentionLeftSeconds until MySQL may purge the binlog at the position
 * @param kafkaLag messages not yet read, by topic
 * @param readSince for each topic that had earlier messages, the time from which all were read
 * @param rowsPerSecond the rate limit
 */
public record Status(
        String name,
        State state,
        @Nullable Fault error,
        @Nullable String position,
        @Nullable Double lagSeconds,
        double snapshotProgress,
        @Nullable Double binlogRetentionLeftSeconds,
        Map<String, Long> kafkaLag,
        Map<String, Instant> readSince,
        Counts counts,
        @Nullable Checkpoint lastCheckpoint,
        long restarts,
        @Nullable Long rowsPerSecond,
        boolean repairing) {

    public record Fault(ErrorCode code, String message, String fix) {}

    /** Since this process started. Rows that a recovery reads again count again. */
    public record Counts(
            Map<String, Long> source, Map<String, Long> topics, Map<String, Long> sinks, Map<String, Long> rejected) {}

    public record Checkpoint(long id, Instant time) {}

    static Status of(String name, StoredStatus stored, Observed observed, Readings readings, Instant now) {
        Problem problem = observed.problem();
        Progress progress = observed.progress();
        Instant readUpTo = observed.state() == State.FINISHED ? now : progress.readUpTo();
        Double lag = readUpTo == null
                ? null
                : Math.max(0, Duration.between(readUpTo, now).toMillis() / 1000.0);
        return new Status(
                name,
                observed.state(),
                problem == null ? null : new Fault(problem.code(), problem.headline(), problem.fix()),
                progress.position(),
                lag,
                observed.state() == State.FINISHED ? 1 : progress.snapshotRatio(),
                lag == null || progress.retentionSeconds() == 0 ? null : Math.max(0, progress.retentionSeconds() - lag),
                readings.kafkaLag(),
                readings.readSince(),
                new Counts(readings.sourceRows(), readings.topicRows(), readings.sinkRows(), readings.rejected()),
                observed.checkpoint(),
                observed.restarts(),
                stored.rowsPerSecond() == 0 ? null : stored.rowsPerSecond(),
                stored.repairing());
    }
}
