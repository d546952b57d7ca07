package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** The formats in which each row is one message. */
public record JsonEncodingFormat(JsonShape shape, JsonOptions options)
        implements EncodingFormat<SerializationSchema<RowData>> {

    @Override
    public ChangelogMode getChangelogMode() {
        return shape.changelogMode();
    }

    @Override
    public SerializationSchema<RowData> createRuntimeEncoder(DynamicTableSink.Context context, DataType type) {
        return new Encoder(shape, (RowType) type.getLogicalType(), options);
    }

    private static final class Encoder implements SerializationSchema<RowData> {
        private static final long serialVersionUID = 1L;

        private final JsonShape shape;
        private final RowType type;
        private final JsonOptions options;
        private transient MessageWriter writer;

        Encoder(JsonShape shape, RowType type, JsonOptions options) {
            this.shape = shape;
            this.type = type;
            this.options = options;
            // Made here as well, so that a type that JSON cannot hold is refused while planning.
            this.writer = new MessageWriter(type, options);
        }

        @Override
        public void open(InitializationContext context) {
            writer = new MessageWriter(type, options);
        }

        @Override
        public byte[] serialize(RowData row) {
            try {
                return switch (shape) {
                    case PLAIN -> writer.plain(row);
                    case CHANGELOG -> writer.changelog(row, row.getRowKind());
                    case DEBEZIUM -> writer.debezium(row);
                    case CANAL ->
                        asData(
                                "[",
                                row,
                                RowDataUtil.isAccumulateMsg(row) ? "],\"type\":\"INSERT\"}" : "],\"type\":\"DELETE\"}");
                    case MAXWELL ->
                        asData(
                                "",
                                row,
                                RowDataUtil.isAccumulateMsg(row) ? ",\"type\":\"insert\"}" : ",\"type\":\"delete\"}");
                };
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private byte[] asData(String before, RowData row, String behind) throws IOException {
            return Bytes.concat(("{\"data\":" + before).getBytes(UTF_8), writer.plain(row), behind.getBytes(UTF_8));
        }
    }
}
