package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageWriter;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Puts the finished envelope in front of the row, from which the stock sink still takes the key and the metadata. */
final class EnvelopeRows implements UpdateMerger.ChangeRows {
    private static final long serialVersionUID = 1L;

    static final SinkSpec.Part MESSAGE = new SinkSpec.Part(
            new EncodingFormat<>() {
                @Override
                public SerializationSchema<RowData> createRuntimeEncoder(
                        DynamicTableSink.Context context, DataType type) {
                    return new FirstField();
                }

                @Override
                public ChangelogMode getChangelogMode() {
                    return ChangelogMode.all();
                }
            },
            List.of(0));

    private final RowType type;
    private final int[] columns;
    private final JsonOptions options;
    private transient @Nullable MessageWriter writer;

    EnvelopeRows(RowType type, int[] columns, JsonOptions options) {
        this.type = type;
        this.columns = columns;
        this.options = options;
        this.writer = new MessageWriter(type, columns, options);
    }

    static DataType withMessage(DataType row) {
        return DataTypes.ROW(Stream.concat(
                        Stream.of(DataTypes.FIELD("$message", DataTypes.BYTES())), DataType.getFields(row).stream())
                .toList());
    }

    @Override
    public RowData row(@Nullable RowData before, @Nullable RowData after, @Nullable Origin origin) throws IOException {
        if (writer == null) {
            writer = new MessageWriter(type, columns, options);
        }
        return new JoinedRowData(
                after == null ? RowKind.DELETE : RowKind.INSERT,
                GenericRowData.of((Object) writer.envelope(before, after, origin)),
                requireNonNullElse(after, before));
    }

    /** Not a lambda, because Flink looks at the class to find its types. */
    private static final class FirstField implements SerializationSchema<RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public byte[] serialize(RowData row) {
            return row.getBinary(0);
        }
    }
}
