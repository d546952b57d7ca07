package dev.tailrace.connector.json;

import java.io.Serializable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonFormatOptions.MapNullKeyMode;
import org.apache.flink.formats.json.JsonFormatOptionsUtil;

/** The options that Flink's JSON formats have for writing. Decimals are always plain digits. */
public record JsonOptions(
        TimestampFormat timestampFormat, MapNullKeyMode nullKeyMode, String nullKeyLiteral, boolean omitNulls)
        implements Serializable {
    public static final JsonOptions DEFAULT = of(new Configuration());

    public static JsonOptions of(ReadableConfig format) {
        return new JsonOptions(
                JsonFormatOptionsUtil.getTimestampFormat(format),
                JsonFormatOptionsUtil.getMapNullKeyMode(format),
                format.get(JsonFormatOptions.MAP_NULL_KEY_LITERAL),
                format.get(JsonFormatOptions.ENCODE_IGNORE_NULL_FIELDS));
    }
}
