package dev.tailrace.pipeline;

import com.google.common.collect.Maps;
import dev.tailrace.engine.EventTime;
import dev.tailrace.engine.Readings;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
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
 * @param watermarks by the topics and the captured table that declare one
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
        Map<String, Watermark> watermarks,
        Counts counts,
        @Nullable Checkpoint lastCheckpoint,
        long restarts,
        @Nullable Long rowsPerSecond,
        boolean repairing) {

    public record Fault(ErrorCode code, String message, String fix) {}

    /** Since this process started. Rows that a recovery reads again count again. */
    public record Counts(
            Map<String, Long> source,
            Map<String, Long> topics,
            Map<String, Long> sinks,
            Map<String, Long> rejected,
            long expired) {}

    /** The time is null until there is one. */
    public record Watermark(@Nullable Instant time, String waitingFor) {
        static Watermark of(EventTime input) {
            String awaited = !input.waitingFor().isEmpty()
                    ? "a newer message in " + String.join(", ", input.waitingFor())
                    : input.watermark() == null ? "the end of the snapshot, or a first row" : "a newer row";
            return new Watermark(input.watermark(), awaited);
        }
    }

    public record Checkpoint(long id, Instant time) {}

    static Status of(Definition definition, StoredStatus stored, Observed observed, Readings readings, Instant now) {
        Problem problem = observed.problem();
        Progress progress = observed.progress();
        Instant readUpTo = observed.state() == State.FINISHED ? now : progress.readUpTo();
        Double lag = readUpTo == null
                ? null
                : Math.max(0, Duration.between(readUpTo, now).toMillis() / 1000.0);
        return new Status(
                definition.settings().name(),
                observed.state(),
                problem == null ? null : new Fault(problem.code(), problem.headline(), problem.fix()),
                progress.position(),
                lag,
                observed.state() == State.FINISHED ? 1 : progress.snapshotRatio(),
                lag == null || progress.retentionSeconds() == 0 ? null : Math.max(0, progress.retentionSeconds() - lag),
                readings.kafkaLag(),
                readings.readSince(),
                new TreeMap<>(Maps.transformValues(
                        Maps.filterKeys(readings.watermarks(), definition.inputsWithWatermarks()::contains),
                        Watermark::of)),
                new Counts(
                        readings.sourceRows(),
                        readings.topicRows(),
                        readings.sinkRows(),
                        readings.rejected(),
                        readings.expired()),
                observed.checkpoint(),
                observed.restarts(),
                stored.rowsPerSecond() == 0 ? null : stored.rowsPerSecond(),
                stored.repairing());
    }
}
