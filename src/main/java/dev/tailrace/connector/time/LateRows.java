package dev.tailrace.connector.time;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.tailrace.connector.kafka.RejectedRows;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Stands before an operator that would drop late rows, or those with no time, and sends them to the rejected topic instead. */
public final class LateRows extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private record Running(SavedWatermark watermark, RejectedRows rejected) {}

    private final Lateness lateness;
    private final RowType type;
    private final String pipeline;
    private final Map<String, String> kafka;
    private transient @Nullable Running running;

    public LateRows(Lateness lateness, RowType type, PlanContext.Job job) {
        this.lateness = lateness;
        this.type = type;
        this.pipeline = job.name();
        this.kafka = job.kafka();
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        running = new Running(new SavedWatermark(context), new RejectedRows(pipeline, kafka, type, getMetricGroup()));
    }

    @Override
    public void processElement(StreamRecord<RowData> element) {
        long watermark = requireNonNull(running).watermark().millis();
        RowData row = element.getValue();
        if (row.isNullAt(lateness.column())) {
            reject(row, "its time, `%s`, is NULL".formatted(type.getFieldNames().get(lateness.column())));
        } else if (watermark > Long.MIN_VALUE && lateness.isLate(row, watermark)) {
            reject(row, "it is late: the watermark is at " + Instant.ofEpochMilli(watermark));
        } else {
            output.collect(element);
        }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        SavedWatermark watermark = requireNonNull(running).watermark();
        watermark.advanceTo(mark.getTimestamp());
        super.processWatermark(new Watermark(watermark.millis()));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(running).rejected().flush();
        running.watermark().save();
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            running.rejected().close();
        }
        super.close();
    }

    private void reject(RowData row, String reason) {
        RejectedRows rejected = requireNonNull(running).rejected();
        if (!rejected.hasKafka()) {
            throw ErrorCode.QUERY_FAILED.failure(
                    "a row cannot be counted, and the job has no Kafka to keep it in: " + reason,
                    "filter out rows with no time, and write windows to a table with a key, where late rows count; then "
                            + Fixes.START_AGAIN);
        }
        rejected.send(
                row,
                ImmutableMap.of("reason", reason, "change", row.getRowKind().shortString()));
    }
}
