package dev.tailrace.connector.view;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageWriter;
import dev.tailrace.connector.table.SingleOperatorSink;
import dev.tailrace.connector.table.TableContexts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The sink behind a batch SELECT. It writes one JSON object a line to a file of this machine. */
public record ResultSink(DynamicTableFactory.Context table) implements DynamicTableSink {
    public static final String CONNECTOR = "result-file";
    public static final String FILE = "file";

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return ChangelogMode.insertOnly();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        return new SingleOperatorSink(
                "Write result",
                new Lines(
                        (RowType) table.getPhysicalRowDataType().getLogicalType(),
                        requireNonNull(TableContexts.options(table).get(FILE))));
    }

    @Override
    public DynamicTableSink copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return CONNECTOR;
    }

    private static final class Lines extends AbstractStreamOperator<RowData>
            implements OneInputStreamOperator<RowData, RowData> {
        private static final long serialVersionUID = 1L;
        private final RowType type;
        private final String file;
        private transient MessageWriter json;
        private transient @Nullable OutputStream out;

        Lines(RowType type, String file) {
            this.type = type;
            this.file = file;
            this.json = new MessageWriter(type, JsonOptions.DEFAULT);
        }

        @Override
        public void open() throws IOException {
            json = new MessageWriter(type, JsonOptions.DEFAULT);
            out = new BufferedOutputStream(Files.newOutputStream(Path.of(file)));
        }

        @Override
        public void processElement(StreamRecord<RowData> element) throws IOException {
            requireNonNull(out).write(json.plain(element.getValue()));
            out.write('\n');
        }

        @Override
        public void close() throws IOException {
            if (out != null) {
                out.close();
            }
        }
    }
}
