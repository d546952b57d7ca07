package dev.tailrace.connector.json;

import com.fasterxml.jackson.core.io.SerializedString;
import dev.tailrace.problem.ErrorCode;
import java.util.stream.IntStream;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The JSON of each SQL type. Flink's JSON readers take all of it back. */
final class ValueWriters {
    private final JsonOptions options;

    ValueWriters(JsonOptions options) {
        this.options = options;
    }

    /** Writes the given fields of a row as an object. */
    ValueWriter fields(RowType type, int[] positions) {
        SerializedString[] names = new SerializedString[positions.length];
        RowData.FieldGetter[] getters = new RowData.FieldGetter[positions.length];
        ValueWriter[] writers = new ValueWriter[positions.length];
        for (int index = 0; index < positions.length; index++) {
            RowType.RowField field = type.getFields().get(positions[index]);
            names[index] = new SerializedString(field.getName());
            getters[index] = RowData.createFieldGetter(field.getType().copy(true), positions[index]);
            writers[index] = of(field.getType());
        }
        boolean omitNulls = options.omitNulls();
        return (json, row) -> {
            json.writeStartObject();
            for (int index = 0; index < names.length; index++) {
                // Nearly every row is a generic one, which needs no call through a getter.
                Object value = row instanceof GenericRowData generic
                        ? generic.getField(positions[index])
                        : getters[index].getFieldOrNull((RowData) row);
                if (value != null || !omitNulls) {
                    json.writeFieldName(names[index]);
                    writers[index].writeNullable(json, value);
                }
            }
            json.writeEndObject();
        };
    }

    ValueWriter of(LogicalType type) {
        char separator = options.timestampFormat() == TimestampFormat.SQL ? ' ' : 'T';
        return switch (type.getTypeRoot()) {
            case NULL -> (json, value) -> json.writeNull();
            case BOOLEAN -> (json, value) -> json.writeBoolean((Boolean) value);
            case TINYINT, SMALLINT, INTEGER, BIGINT, INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME ->
                (json, value) -> json.writeNumber(((Number) value).longValue());
            case FLOAT -> (json, value) -> json.writeNumber((float) value);
            case DOUBLE -> (json, value) -> json.writeNumber((double) value);
            case DECIMAL -> new DecimalWriter();
            case CHAR, VARCHAR ->
                (json, value) -> {
                    byte[] utf8 = ((StringData) value).toBytes();
                    json.writeUTF8String(utf8, 0, utf8.length);
                };
            case BINARY, VARBINARY -> (json, value) -> json.writeBinary((byte[]) value);
            case DATE -> new TemporalWriter(separator)::date;
            case TIME_WITHOUT_TIME_ZONE -> new TemporalWriter(separator)::time;
            case TIMESTAMP_WITHOUT_TIME_ZONE -> new TemporalWriter(separator)::dateTime;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> new TemporalWriter(separator)::instant;
            case ARRAY -> array(type.getChildren().get(0));
            case MAP -> map(type, type.getChildren().get(1));
            case MULTISET -> map(type, new IntType());
            case ROW ->
                fields(
                        (RowType) type,
                        IntStream.range(0, type.getChildren().size()).toArray());
            default -> throw new ValidationException("JSON cannot hold the type " + type.asSummaryString());
        };
    }

    private ValueWriter array(LogicalType elementType) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType);
        ValueWriter element = of(elementType);
        return (json, value) -> {
            ArrayData array = (ArrayData) value;
            json.writeStartArray();
            for (int index = 0; index < array.size(); index++) {
                element.writeNullable(json, getter.getElementOrNull(array, index));
            }
            json.writeEndArray();
        };
    }

    static void requireStringKeys(LogicalType map) {
        if (!map.getChildren().get(0).is(LogicalTypeFamily.CHARACTER_STRING)) {
            throw new ValidationException(
                    "JSON keys are strings, so JSON cannot hold the type " + map.asSummaryString());
        }
    }

    private ValueWriter map(LogicalType type, LogicalType valueType) {
        requireStringKeys(type);
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(valueType);
        ValueWriter entryValue = of(valueType);
        return (json, value) -> {
            ArrayData keys = ((MapData) value).keyArray();
            ArrayData values = ((MapData) value).valueArray();
            json.writeStartObject();
            for (int index = 0; index < keys.size(); index++) {
                String key =
                        keys.isNullAt(index) ? nullKey() : keys.getString(index).toString();
                if (key != null) {
                    json.writeFieldName(key);
                    entryValue.writeNullable(json, getter.getElementOrNull(values, index));
                }
            }
            json.writeEndObject();
        };
    }

    private @Nullable String nullKey() {
        return switch (options.nullKeyMode()) {
            case LITERAL -> options.nullKeyLiteral();
            case DROP -> null;
            case FAIL ->
                throw ErrorCode.QUERY_FAILED.failure(
                        "a map has a NULL key, which JSON cannot hold",
                        "set the format's option map-null-key.mode to DROP or LITERAL");
        };
    }
}
