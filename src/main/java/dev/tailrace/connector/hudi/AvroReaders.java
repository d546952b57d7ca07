package dev.tailrace.connector.hudi;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import dev.tailrace.problem.ErrorCode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A stored table's Avro values as the types that a script declares. Fields are found by name. */
final class AvroReaders {
    private AvroReaders() {}

    static UnaryOperator<Object> of(String column, LogicalType type, Schema nullable) {
        Schema schema = AvroTypes.withoutNull(nullable);
        String stored = schema.getLogicalType() == null
                ? schema.getType().getName()
                : schema.getLogicalType().getName();
        boolean whole = stored.equals("int") || stored.equals("long");
        UnaryOperator<Object> reader =
                switch (type.getTypeRoot()) {
                    case BOOLEAN -> when(stored.equals("boolean"), UnaryOperator.identity());
                    case TINYINT -> when(whole, value -> SignedBytes.checkedCast(((Number) value).longValue()));
                    case SMALLINT -> when(whole, value -> Shorts.checkedCast(((Number) value).longValue()));
                    case INTEGER ->
                        when(
                                whole || stored.equals("time-millis"),
                                value -> Math.toIntExact(((Number) value).longValue()));
                    case BIGINT ->
                        when(schema.getType() == Schema.Type.LONG || whole, value -> ((Number) value).longValue());
                    case FLOAT -> when(stored.equals("float"), UnaryOperator.identity());
                    case DOUBLE ->
                        when(
                                stored.equals("float") || stored.equals("double"),
                                value -> ((Number) value).doubleValue());
                    case CHAR, VARCHAR ->
                        when(stored.equals("string"), value -> StringData.fromString(value.toString()));
                    case BINARY, VARBINARY -> when(stored.equals("bytes"), AvroReaders::bytes);
                    case DATE -> when(stored.equals("date"), UnaryOperator.identity());
                    case TIME_WITHOUT_TIME_ZONE -> when(stored.equals("time-millis"), UnaryOperator.identity());
                    case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
                        ChronoUnit unit = stored.endsWith("millis") ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
                        yield when(
                                stored.matches(".*timestamp-(millis|micros)"),
                                value -> TimestampData.fromInstant(Instant.EPOCH.plus((Long) value, unit)));
                    }
                    case DECIMAL ->
                        schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                                ? decimal(decimal, (DecimalType) type)
                                : null;
                    case ARRAY ->
                        stored.equals("array")
                                ? array(of(column, type.getChildren().get(0), schema.getElementType()))
                                : null;
                    case MAP ->
                        stored.equals("map") ? map(of(column, type.getChildren().get(1), schema.getValueType())) : null;
                    case ROW -> stored.equals("record") ? row((RowType) type, schema) : null;
                    default -> null;
                };
        if (reader == null) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "the column `%s` is declared %s, and Hudi stores it as %s"
                            .formatted(column, type.asSummaryString(), schema),
                    "declare it as it was written");
        }
        return reader;
    }

    static Schema.Field field(Schema record, String name) {
        return record.getFields().stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> ErrorCode.TABLE_MISMATCH.failure(
                        "the Hudi table has no column `%s`; it has %s"
                                .formatted(
                                        name,
                                        record.getFields().stream()
                                                .map(Schema.Field::name)
                                                .filter(other -> !other.startsWith("_hoodie_"))
                                                .collect(joining(", "))),
                        "correct the name"));
    }

    private static @Nullable UnaryOperator<Object> when(boolean fits, UnaryOperator<Object> reader) {
        return fits ? reader : null;
    }

    private static @Nullable UnaryOperator<Object> decimal(LogicalTypes.Decimal stored, DecimalType type) {
        return when(
                type.getScale() >= stored.getScale()
                        && type.getPrecision() - type.getScale() >= stored.getPrecision() - stored.getScale(),
                value -> DecimalData.fromBigDecimal(
                        new BigDecimal(new BigInteger(bytes(value)), stored.getScale()),
                        type.getPrecision(),
                        type.getScale()));
    }

    private static byte[] bytes(Object value) {
        if (value instanceof GenericFixed fixed) {
            return fixed.bytes();
        }
        byte[] bytes = new byte[((ByteBuffer) value).remaining()];
        ((ByteBuffer) value).duplicate().get(bytes);
        return bytes;
    }

    private static UnaryOperator<Object> row(RowType type, Schema schema) {
        List<Schema.Field> fields =
                type.getFieldNames().stream().map(name -> field(schema, name)).toList();
        List<UnaryOperator<Object>> readers = Streams.zip(
                        fields.stream(),
                        type.getChildren().stream(),
                        (field, declared) -> of(field.name(), declared, field.schema()))
                .toList();
        return record -> {
            GenericRowData row = new GenericRowData(fields.size());
            for (int index = 0; index < fields.size(); index++) {
                Object value = ((IndexedRecord) record).get(fields.get(index).pos());
                row.setField(index, value == null ? null : readers.get(index).apply(value));
            }
            return row;
        };
    }

    private static UnaryOperator<Object> array(UnaryOperator<Object> element) {
        return list -> new GenericArrayData(((Collection<?>) list)
                .stream()
                        .map(value -> value == null ? null : element.apply(value))
                        .toArray());
    }

    private static UnaryOperator<Object> map(UnaryOperator<Object> values) {
        return map -> {
            Map<StringData, @Nullable Object> entries = new HashMap<>();
            ((Map<?, ?>) map)
                    .forEach((key, value) -> entries.put(
                            StringData.fromString(key.toString()), value == null ? null : values.apply(value)));
            return new GenericMapData(entries);
        };
    }
}
