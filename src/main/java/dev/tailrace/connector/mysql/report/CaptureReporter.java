package dev.tailrace.connector.mysql.report;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.tailrace.connector.change.Op;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.schema.TableState;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Keeps one reader's {@link CaptureReport}, and counts its rows. The reader's thread writes, and any may read. */
public final class CaptureReporter {
    public static final String GROUP = "capture";
    public static final String ROWS = "rows_";

    private final Map<Op, Counter> rows = new EnumMap<>(Op.class);
    private final BacklogEnd backlog = new BacklogEnd(InstantSource.system());

    private volatile boolean streaming;
    private volatile boolean awaitsCheckpoint;
    private volatile @Nullable Bookmark saved;
    private volatile TableState.Drift caughtUpWith = TableState.Drift.NONE;
    private volatile long readUpToMillis;
    private volatile long retentionSeconds;
    private volatile @Nullable RepairReport repair;

    public CaptureReporter(MetricGroup reader) {
        MetricGroup group = reader.addGroup(GROUP);
        for (Op op : Op.values()) {
            rows.put(op, group.counter(ROWS + op.code()));
        }
        group.gauge(CaptureReport.GAUGE, this::report);
    }

    public static void showSnapshot(MetricGroup enumerator, Gauge<CaptureReport> report) {
        enumerator.addGroup(GROUP).gauge(CaptureReport.GAUGE, report);
    }

    public void count(Op op) {
        requireNonNull(rows.get(op)).inc();
    }

    public BacklogEnd backlog() {
        return backlog;
    }

    /** A complete checkpoint holds a place in the binlog, and so all that came before it. */
    public void streaming() {
        RepairReport ended = repair;
        if (ended != null && !ended.committed()) {
            repair = new RepairReport(ended.id(), ended.mended(), true);
        }
        streaming = true;
    }

    /** Asks for checkpoints ahead of their schedule. */
    public void awaitCheckpoint(boolean waiting) {
        awaitsCheckpoint = waiting;
    }

    public void saved(Bookmark bookmark) {
        saved = bookmark;
    }

    /** No backlog is left behind the statement that caused this drift. */
    public void caughtUp(TableState.Drift drift) {
        caughtUpWith = drift;
    }

    public void readUpTo(long epochMillis) {
        readUpToMillis = epochMillis;
    }

    public void repairing(String id, Comparison mended) {
        repair = new RepairReport(id, mended, false);
    }

    public void retention(long seconds) {
        retentionSeconds = seconds;
    }

    private CaptureReport report() {
        Bookmark last = saved;
        TableState.Drift drift =
                last == null ? TableState.Drift.NONE : last.table().drift();
        return new CaptureReport(
                streaming,
                streaming ? 1 : 0,
                last == null ? null : last.position(),
                readUpToMillis,
                drift.canWait() ? Comparators.min(drift, caughtUpWith) : drift,
                awaitsCheckpoint || backlog.isReached(readUpToMillis),
                retentionSeconds,
                repair);
    }
}
