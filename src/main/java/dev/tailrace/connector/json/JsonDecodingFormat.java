package dev.tailrace.connector.json;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Flink's JSON readers null or drop what they cannot read, and know nothing of Debezium's encodings. */
public final class JsonDecodingFormat implements DecodingFormat<DeserializationSchema<RowData>> {
    private final JsonShape shape;
    private final boolean requiresAllFields;
    private final Map<String, DataType> readableMetadata;
    private List<String> metadata = List.of();

    public JsonDecodingFormat(JsonShape shape, boolean requiresAllFields, Map<String, DataType> readableMetadata) {
        this.shape = shape;
        this.requiresAllFields = requiresAllFields;
        this.readableMetadata = readableMetadata;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return shape.changelogMode();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return readableMetadata;
    }

    @Override
    public void applyReadableMetadata(List<String> keys) {
        metadata = List.copyOf(keys);
    }

    @Override
    public DeserializationSchema<RowData> createRuntimeDecoder(DynamicTableSource.Context context, DataType type) {
        return new Decoder(shape, (RowType) type.getLogicalType(), requiresAllFields, metadata);
    }

    private static final class Decoder extends AbstractDeserializationSchema<RowData> {
        private static final long serialVersionUID = 1L;

        private final JsonShape shape;
        private final RowType type;
        private final boolean requiresAllFields;
        private final List<String> metadata;
        private transient MessageReader reader;

        Decoder(JsonShape shape, RowType type, boolean requiresAllFields, List<String> metadata) {
            super(InternalTypeInfo.of(type));
            this.shape = shape;
            this.type = type;
            this.requiresAllFields = requiresAllFields;
            this.metadata = metadata;
            // Made here as well, so that a type that JSON cannot hold is refused while planning.
            this.reader = new MessageReader(type, requiresAllFields, metadata);
        }

        @Override
        public void open(InitializationContext context) {
            reader = new MessageReader(type, requiresAllFields, metadata);
        }

        @Override
        public void deserialize(byte @Nullable [] message, Collector<RowData> out) throws IOException {
            if (message != null) {
                List<RowData> rows =
                        switch (shape) {
                            case PLAIN -> reader.plain(message);
                            case CHANGELOG -> reader.changelog(message);
                            case DEBEZIUM -> reader.debezium(message);
                        };
                rows.forEach(out::collect);
            }
        }

        @Override
        public RowData deserialize(byte[] message) {
            throw new UnsupportedOperationException("a message can hold several rows");
        }
    }
}
