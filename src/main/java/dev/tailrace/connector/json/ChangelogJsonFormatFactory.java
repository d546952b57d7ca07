package dev.tailrace.connector.json;

import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonFormatOptionsUtil;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.SerializationFormatFactory;

/** {@code changelog-json}: {@code {"data": {...}, "op": "+I"}}, with Flink's row kinds as the ops. */
public final class ChangelogJsonFormatFactory implements SerializationFormatFactory, DeserializationFormatFactory {
    @Override
    public String factoryIdentifier() {
        return "changelog-json";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(
                JsonFormatOptions.IGNORE_PARSE_ERRORS,
                JsonFormatOptions.TIMESTAMP_FORMAT,
                JsonFormatOptions.MAP_NULL_KEY_MODE,
                JsonFormatOptions.MAP_NULL_KEY_LITERAL,
                JsonFormatOptions.ENCODE_DECIMAL_AS_PLAIN_NUMBER,
                JsonFormatOptions.ENCODE_IGNORE_NULL_FIELDS);
    }

    @Override
    public EncodingFormat<SerializationSchema<RowData>> createEncodingFormat(
            DynamicTableFactory.Context context, ReadableConfig options) {
        JsonFormatOptionsUtil.validateEncodingFormatOptions(options);
        return new JsonEncodingFormat(JsonShape.CHANGELOG, JsonOptions.of(options));
    }

    @Override
    public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
            DynamicTableFactory.Context context, ReadableConfig options) {
        JsonFormatOptionsUtil.validateDecodingFormatOptions(options);
        return new JsonDecodingFormat(JsonShape.CHANGELOG, options, Map.of());
    }
}
