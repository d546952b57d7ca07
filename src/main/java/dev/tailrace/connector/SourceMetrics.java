package dev.tailrace.connector;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** What the MySQL source tells the service. It travels as Flink metrics, which also cross a process boundary. */
public final class SourceMetrics {
    public static final String GROUP = "capture";
    public static final String ROWS = "rows_";
    public static final String STREAMING = "streaming";
    public static final String POSITION = "position";
    public static final String READ_UP_TO = "readUpTo";
    public static final String LAST_CONTACT = "lastContact";
    public static final String SNAPSHOT_PROGRESS = "snapshotProgress";
    public static final String RETENTION_SECONDS = "retentionSeconds";

    private final Counter[] rows = new Counter[Op.values().length];
    private volatile boolean streaming;
    private volatile String position = "";
    private volatile long readUpTo;
    private volatile long lastContact = System.currentTimeMillis();
    private volatile long retentionSeconds;

    public SourceMetrics(MetricGroup reader) {
        MetricGroup group = reader.addGroup(GROUP);
        for (Op op : Op.values()) {
            rows[op.index()] = group.counter(ROWS + op.code());
        }
        group.gauge(STREAMING, () -> streaming ? 1 : 0);
        group.gauge(POSITION, () -> position);
        group.gauge(READ_UP_TO, () -> readUpTo);
        group.gauge(LAST_CONTACT, () -> lastContact);
        group.gauge(RETENTION_SECONDS, () -> retentionSeconds);
    }

    public static void registerSnapshotProgress(MetricGroup enumerator, Gauge<Double> ratio) {
        enumerator.addGroup(GROUP).gauge(SNAPSHOT_PROGRESS, ratio);
    }

    public void count(Op op) {
        rows[op.index()].inc();
    }

    public void streamingAt(String binlogPosition) {
        position = binlogPosition;
        streaming = true;
    }

    /** Everything that MySQL committed before this time has been read. */
    public void readUpTo(long epochMillis) {
        readUpTo = epochMillis;
    }

    public void contact() {
        lastContact = System.currentTimeMillis();
    }

    public void retention(long seconds) {
        retentionSeconds = seconds;
    }
}
