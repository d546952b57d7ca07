package dev.tailrace.connector.hudi;

import dev.tailrace.problem.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.util.Utf8;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Flink's values as Avro's, for a schema that {@link AvroTypes} made. */
final class AvroWriters {
    private AvroWriters() {}

    static UnaryOperator<Object> of(LogicalType type, Schema nullable) {
        Schema schema = AvroTypes.withoutNull(nullable);
        return switch (type.getTypeRoot()) {
            case TINYINT, SMALLINT -> value -> ((Number) value).intValue();
            case CHAR, VARCHAR -> value -> new Utf8(((StringData) value).toBytes());
            case BINARY, VARBINARY -> value -> ByteBuffer.wrap((byte[]) value);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                schema.getLogicalType() instanceof LogicalTypes.TimestampMillis
                        ? value -> ((TimestampData) value).getMillisecond()
                        : value -> micros((TimestampData) value);
            case DECIMAL -> {
                Conversions.DecimalConversion decimals = new Conversions.DecimalConversion();
                yield value -> decimals.toFixed(((DecimalData) value).toBigDecimal(), schema, schema.getLogicalType());
            }
            case ARRAY -> {
                Function<ArrayData, List<@Nullable Object>> elements =
                        elements(type.getChildren().get(0), schema.getElementType());
                yield value -> elements.apply((ArrayData) value);
            }
            case MAP -> map(elements(type.getChildren().get(1), schema.getValueType()));
            case ROW -> row((RowType) type, schema);
            default -> UnaryOperator.identity();
        };
    }

    private static long micros(TimestampData time) {
        if (time.getNanoOfMillisecond() % 1000 != 0) {
            throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                    "a timestamp has nanoseconds, and Hudi keeps microseconds", "declare the column TIMESTAMP(6)");
        }
        return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
    }

    private static UnaryOperator<Object> row(RowType type, Schema schema) {
        List<RowData.FieldGetter> getters = IntStream.range(0, type.getFieldCount())
                .mapToObj(
                        field -> RowData.createFieldGetter(type.getTypeAt(field).copy(true), field))
                .toList();
        List<UnaryOperator<Object>> writers = schema.getFields().stream()
                .map(field -> of(type.getTypeAt(field.pos()), field.schema()))
                .toList();
        return row -> {
            GenericData.Record record = new GenericData.Record(schema);
            for (int field = 0; field < getters.size(); field++) {
                Object value = getters.get(field).getFieldOrNull((RowData) row);
                record.put(field, value == null ? null : writers.get(field).apply(value));
            }
            return record;
        };
    }

    private static Function<ArrayData, List<@Nullable Object>> elements(LogicalType type, Schema schema) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        UnaryOperator<Object> writer = of(type, schema);
        return array -> {
            List<@Nullable Object> elements = new ArrayList<>(array.size());
            for (int index = 0; index < array.size(); index++) {
                Object value = getter.getElementOrNull(array, index);
                elements.add(value == null ? null : writer.apply(value));
            }
            return elements;
        };
    }

    private static UnaryOperator<Object> map(Function<ArrayData, List<@Nullable Object>> values) {
        return value -> {
            ArrayData keys = ((MapData) value).keyArray();
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            List<@Nullable Object> elements = values.apply(((MapData) value).valueArray());
            for (int index = 0; index < keys.size(); index++) {
                if (keys.isNullAt(index)) {
                    throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                            "a map has a NULL key, which Hudi cannot hold", "replace it in the query");
                }
                entries.put(keys.getString(index).toString(), elements.get(index));
            }
            return entries;
        };
    }
}
