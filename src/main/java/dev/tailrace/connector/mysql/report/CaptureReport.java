package dev.tailrace.connector.mysql.report;

import com.google.common.collect.Comparators;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.schema.TableState;
import org.jspecify.annotations.Nullable;

/**
 * All that the MySQL source tells the service. The enumerator and each reader show what they know as the value of one
 * gauge, which a cluster passes on as text.
 *
 * @param streaming whether a complete checkpoint holds a place in the binlog
 * @param position where the last checkpoint was taken; null before the binlog
 * @param readUpToMillis everything that MySQL committed before this has been read; zero if that is not known
 * @param drift what a repair is due for. One that can wait shows only once the backlog is delivered.
 * @param awaitsCheckpoint whether one is wanted ahead of the schedule
 * @param retentionSeconds how long MySQL keeps its binlog; zero for ever
 */
public record CaptureReport(
        boolean streaming,
        double snapshotProgress,
        @Nullable Position position,
        long readUpToMillis,
        TableState.Drift drift,
        boolean awaitsCheckpoint,
        long retentionSeconds,
        @Nullable RepairReport repair) {
    /** A job on a cluster may outlive the release that submitted it. */
    public static final int VERSION = 1;

    public static final String GAUGE = "report_v" + VERSION;

    /** The enumerator's part. During the snapshot, the binlog has been read up to its earliest watermark. */
    public static CaptureReport ofSnapshot(double progress, long readUpToMillis, boolean awaitsCheckpoint) {
        return new CaptureReport(
                false, progress, null, readUpToMillis, TableState.Drift.NONE, awaitsCheckpoint, 0, null);
    }

    public static CaptureReport parse(String text) {
        return StateJson.read(text, CaptureReport.class);
    }

    /** Only one reader has the binlog, and only one repairs. */
    public CaptureReport with(CaptureReport other) {
        return new CaptureReport(
                streaming || other.streaming,
                Math.max(snapshotProgress, other.snapshotProgress),
                position == null ? other.position : position,
                Math.max(readUpToMillis, other.readUpToMillis),
                Comparators.max(drift, other.drift),
                awaitsCheckpoint || other.awaitsCheckpoint,
                Math.max(retentionSeconds, other.retentionSeconds),
                repair == null ? other.repair : repair);
    }

    @Override
    public String toString() {
        return StateJson.write(this);
    }
}
