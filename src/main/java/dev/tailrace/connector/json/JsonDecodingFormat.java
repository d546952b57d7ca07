package dev.tailrace.connector.json;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.canal.CanalJsonFormatOptions;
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
    private final CanalReader.Include include;
    private final Map<String, DataType> readableMetadata;
    private List<String> metadata = List.of();

    /** The options are the format's own, without its prefix. */
    public JsonDecodingFormat(JsonShape shape, ReadableConfig options, Map<String, DataType> readableMetadata) {
        this.shape = shape;
        this.requiresAllFields = shape == JsonShape.PLAIN && options.get(JsonFormatOptions.FAIL_ON_MISSING_FIELD);
        this.include = new CanalReader.Include(
                options.getOptional(CanalJsonFormatOptions.DATABASE_INCLUDE)
                        .map(Pattern::compile)
                        .orElse(null),
                options.getOptional(CanalJsonFormatOptions.TABLE_INCLUDE)
                        .map(Pattern::compile)
                        .orElse(null));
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
        Reading reading = new Reading(shape, (RowType) type.getLogicalType(), requiresAllFields, metadata, include);
        return new Decoder(reading);
    }

    private interface Reader {
        List<RowData> read(byte[] message) throws IOException;
    }

    private record Reading(
            JsonShape shape,
            RowType type,
            boolean requiresAllFields,
            List<String> metadata,
            CanalReader.Include include)
            implements Serializable {
        Reader open() {
            MessageReader messages = new MessageReader(type, requiresAllFields, metadata);
            return switch (shape) {
                case PLAIN -> messages::plain;
                case CHANGELOG -> messages::changelog;
                case DEBEZIUM -> messages::debezium;
                case CANAL, MAXWELL -> new CanalReader(shape, type, metadata, include)::read;
            };
        }
    }

    private static final class Decoder extends AbstractDeserializationSchema<RowData> {
        private static final long serialVersionUID = 1L;

        private final Reading reading;
        private transient Reader reader;

        Decoder(Reading reading) {
            super(InternalTypeInfo.of(reading.type()));
            this.reading = reading;
            // Made here as well, so that a type that JSON cannot hold is refused while planning.
            this.reader = reading.open();
        }

        @Override
        public void open(InitializationContext context) {
            reader = reading.open();
        }

        @Override
        public void deserialize(byte @Nullable [] message, Collector<RowData> out) throws IOException {
            if (message != null) {
                reader.read(message).forEach(out::collect);
            }
        }

        @Override
        public RowData deserialize(byte[] message) {
            throw new UnsupportedOperationException("a message can hold several rows");
        }
    }
}
