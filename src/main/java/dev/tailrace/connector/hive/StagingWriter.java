package dev.tailrace.connector.hive;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Stages a batch job's rows for its {@link Rewrite}. */
final class StagingWriter extends AbstractStreamOperator<RowData> implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final HiveTable table;
    private transient @Nullable PartFiles parts;

    StagingWriter(HiveTable table) {
        this.table = table;
    }

    @Override
    public void open() {
        parts = new PartFiles(table, Rewrite.stagingOf(table));
    }

    @Override
    public void processElement(StreamRecord<RowData> element) throws IOException {
        requireNonNull(parts).write(element.getValue());
    }

    @Override
    public void finish() throws IOException {
        requireNonNull(parts).finish();
    }

    @Override
    public void close() {
        if (parts != null) {
            parts.close();
        }
    }
}
