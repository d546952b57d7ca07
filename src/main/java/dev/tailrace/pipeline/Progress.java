package dev.tailrace.pipeline;

import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.engine.Readings;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far the sources had come when they were last seen. It is stored when the job stops, so that a service that
 * restarts paused still knows.
 *
 * @param position in the binlog, as file:offset
 * @param readUpTo everything written before this time has been read
 * @param retentionSeconds how long MySQL keeps its binlog; zero for ever, or with no MySQL source
 */
record Progress(@Nullable String position, @Nullable Instant readUpTo, double snapshotRatio, long retentionSeconds) {
    static final Progress NONE = new Progress(null, null, 0, 0);

    Progress advance(Readings readings, Instant now) {
        if (readings.capture().isEmpty()) {
            boolean caughtUp = readings.kafkaLag().values().stream().allMatch(lag -> lag == 0);
            return new Progress(null, caughtUp || readUpTo == null ? now : readUpTo, 1, 0);
        }
        CaptureReport capture = readings.capture().get();
        return new Progress(
                Objects.toString(capture.position(), position),
                capture.readUpToMillis() == 0 ? readUpTo : Instant.ofEpochMilli(capture.readUpToMillis()),
                capture.snapshotProgress(),
                capture.retentionSeconds());
    }
}
