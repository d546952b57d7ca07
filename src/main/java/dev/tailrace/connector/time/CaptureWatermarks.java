package dev.tailrace.connector.time;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.kafka.RejectedRecords;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.util.PausableRelativeClock;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGenerator;
import org.apache.flink.table.runtime.generated.WatermarkGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Gives a captured table its watermark, but none during a snapshot, whose rows come in the order of their keys and not of their
 * times. The source says that it has reached the binlog by sending a watermark of its own.
 */
public final class CaptureWatermarks extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    /** Has a gauge under the table's name. */
    public static final String METRIC_GROUP = "captureWatermark";

    private static final long MILLIS_BETWEEN_WATERMARKS = 200;

    private final String table;
    private final boolean hasSnapshot;
    private final GeneratedWatermarkGenerator code;
    private final Duration idleTimeout;
    private transient @Nullable WatermarkGenerator generator;
    private transient @Nullable SavedWatermark highest;
    private transient volatile long sent;
    private transient boolean pastSnapshot;
    private transient @Nullable PausableRelativeClock unblocked;
    private transient boolean heard;
    private transient long lastHeard;
    private transient boolean idle;

    /** With a timeout of zero the table never counts as idle. */
    public CaptureWatermarks(
            String table, boolean hasSnapshot, GeneratedWatermarkGenerator code, Duration idleTimeout) {
        this.hasSnapshot = hasSnapshot;
        this.table = table;
        this.code = code;
        this.idleTimeout = idleTimeout;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        highest = new SavedWatermark(context);
    }

    @Override
    public void open() throws Exception {
        generator = code.newInstance(getUserCodeClassloader());
        FunctionUtils.setFunctionRuntimeContext(generator, getRuntimeContext());
        FunctionUtils.openFunction(generator, DefaultOpenContext.INSTANCE);
        sent = Long.MIN_VALUE;
        unblocked = new PausableRelativeClock(getProcessingTimeService().getClock());
        getContainingTask()
                .getEnvironment()
                .getMetricGroup()
                .getIOMetricGroup()
                .registerBackPressureListener(unblocked);
        heard = true;
        getMetricGroup().addGroup(METRIC_GROUP).gauge(RejectedRecords.metricOfTopic(table), () -> sent);
        Future<?> unused = getProcessingTimeService()
                .scheduleWithFixedDelay(now -> tick(), MILLIS_BETWEEN_WATERMARKS, MILLIS_BETWEEN_WATERMARKS);
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws Exception {
        heard = true;
        setIdle(false);
        Long watermark = requireNonNull(generator).currentWatermark(element.getValue());
        if (watermark != null) {
            requireNonNull(highest).advanceTo(watermark);
        }
        output.collect(element);
    }

    @Override
    public void processWatermark(Watermark mark) {
        pastSnapshot = true;
        heard = true;
        setIdle(false);
        if (mark.equals(Watermark.MAX_WATERMARK)) {
            requireNonNull(highest).advanceTo(mark.getTimestamp());
        }
        send();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(highest).save();
    }

    @Override
    public void close() throws Exception {
        FunctionUtils.closeFunction(generator);
        super.close();
    }

    private void tick() {
        send();
        long now = requireNonNull(unblocked).relativeTimeMillis();
        lastHeard = heard ? now : lastHeard;
        heard = false;
        // After a snapshot it is the first task that reads the binlog, so the others are never told.
        boolean mayBeDone = pastSnapshot
                || !hasSnapshot
                || getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() > 0;
        setIdle(mayBeDone && !idleTimeout.isZero() && now - lastHeard > idleTimeout.toMillis());
    }

    private void send() {
        long watermark = requireNonNull(highest).millis();
        if (pastSnapshot && watermark > sent) {
            sent = watermark;
            output.emitWatermark(new Watermark(watermark));
        }
    }

    private void setIdle(boolean now) {
        if (now != idle) {
            idle = now;
            output.emitWatermarkStatus(now ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
        }
    }
}
