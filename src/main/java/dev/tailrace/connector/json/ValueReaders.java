package dev.tailrace.connector.json;

import static com.google.common.base.Preconditions.checkArgument;

import com.ethlo.time.DateTime;
import com.ethlo.time.ITU;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads each SQL type from JSON. What does not fit is an error; nothing is nulled or wrapped around to get past it. */
final class ValueReaders {
    private static final int MOST_DIGITS = 1000;
    private static final Pattern FLOATING = Pattern.compile("[-+]?(NaN|Infinity|[\\d.]+([eE][-+]?\\d+)?)");

    private final boolean requiresAllFields;
    private final @Nullable DebeziumValues debezium;

    ValueReaders(boolean requiresAllFields, @Nullable DebeziumValues debezium) {
        this.requiresAllFields = requiresAllFields;
        this.debezium = debezium;
    }

    /** Its rows have room for so many more fields behind the type's own. */
    RowReader row(RowType type, int extraFields) {
        ValueReader[] fields = type.getFields().stream()
                .map(field -> of(field.getType(), field.getName()))
                .toArray(ValueReader[]::new);
        return new RowReader(type, fields, extraFields, requiresAllFields);
    }

    private ValueReader of(LogicalType type, String field) {
        ValueReader plain = plain(type);
        return debezium == null ? plain : debezium.reader(field, type, plain);
    }

    private ValueReader plain(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> ValueReaders::truth;
            case TINYINT -> json -> SignedBytes.checkedCast(whole(json));
            case SMALLINT -> json -> Shorts.checkedCast(whole(json));
            case INTEGER, INTERVAL_YEAR_MONTH -> json -> Math.toIntExact(whole(json));
            case BIGINT, INTERVAL_DAY_TIME -> ValueReaders::whole;
            case FLOAT -> json -> inRange(Float.parseFloat(floating(json)), json);
            case DOUBLE -> json -> inRange(NumberInput.parseDouble(floating(json), true), json);
            case DECIMAL -> json -> decimal(number(json), (DecimalType) type);
            case CHAR, VARCHAR ->
                json -> StringData.fromString(
                        json.currentToken().isScalarValue()
                                ? json.getText()
                                : json.readValueAsTree().toString());
            case BINARY, VARBINARY -> json -> Base64.getDecoder().decode(scalar(json));
            case DATE -> json -> Math.toIntExact(LocalDate.parse(scalar(json)).toEpochDay());
            case TIME_WITHOUT_TIME_ZONE ->
                json -> (int) (LocalTime.parse(scalar(json)).toNanoOfDay() / 1_000_000);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> json -> wallClock(ITU.parseLenient(scalar(json)));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                json -> TimestampData.fromInstant(
                        ITU.parseLenient(scalar(json)).toOffsetDatetime().toInstant());
            case ARRAY -> array(type.getChildren().get(0));
            case MAP -> map(type, type.getChildren().get(1));
            case MULTISET -> map(type, new IntType(false));
            case ROW -> row((RowType) type, 0);
            default -> throw new ValidationException("JSON cannot hold the type " + type.asSummaryString());
        };
    }

    /** More fractional digits than the type has are rounded, as in any SQL assignment. */
    static DecimalData decimal(BigDecimal number, DecimalType type) {
        DecimalData data = DecimalData.fromBigDecimal(moderate(number), type.getPrecision(), type.getScale());
        checkArgument(data != null);
        return data;
    }

    private static TimestampData wallClock(DateTime time) {
        checkArgument(time.getOffset().isEmpty());
        return TimestampData.fromLocalDateTime(time.toLocalDatetime());
    }

    private static Object truth(JsonParser json) throws IOException {
        String text = scalar(json);
        return text.equalsIgnoreCase("true")
                || (!text.equalsIgnoreCase("false") && number(json).signum() != 0);
    }

    private static long whole(JsonParser json) throws IOException {
        if (json.currentToken().isBoolean()) {
            return json.getBooleanValue() ? 1 : 0;
        }
        return json.currentToken() == JsonToken.VALUE_NUMBER_INT
                ? json.getLongValue()
                : number(json).longValueExact();
    }

    private static BigDecimal number(JsonParser json) throws IOException {
        return moderate(json.currentToken().isNumeric() ? json.getDecimalValue() : new BigDecimal(digits(json)));
    }

    /** Rescaling 1e999999999 would take hours. */
    private static BigDecimal moderate(BigDecimal number) {
        checkArgument(number.scale() > -MOST_DIGITS && number.scale() < MOST_DIGITS);
        return number;
    }

    /** The parser limits the length of a number, but not of one in a string. */
    static String digits(JsonParser json) throws IOException {
        String text = scalar(json);
        checkArgument(text.length() <= MOST_DIGITS);
        return text;
    }

    /** Java would also take its own literals, such as 7d for seven. */
    private static String floating(JsonParser json) throws IOException {
        String text = digits(json);
        checkArgument(json.currentToken().isNumeric() || FLOATING.matcher(text).matches());
        return text;
    }

    private static Number inRange(Number number, JsonParser json) throws IOException {
        checkArgument(!Double.isInfinite(number.doubleValue()) || scalar(json).endsWith("Infinity"));
        return number;
    }

    private static String scalar(JsonParser json) throws IOException {
        checkArgument(json.currentToken().isScalarValue());
        return json.getText().strip();
    }

    private ValueReader array(LogicalType elementType) {
        ValueReader element = plain(elementType);
        return json -> {
            checkArgument(json.currentToken() == JsonToken.START_ARRAY);
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(member(json, element, elementType));
            }
            return new GenericArrayData(elements.toArray());
        };
    }

    private ValueReader map(LogicalType type, LogicalType valueType) {
        ValueWriters.requireStringKeys(type);
        ValueReader value = plain(valueType);
        return json -> {
            checkArgument(json.currentToken() == JsonToken.START_OBJECT);
            Map<StringData, @Nullable Object> entries = new HashMap<>();
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                json.nextToken();
                entries.put(StringData.fromString(key), member(json, value, valueType));
            }
            return new GenericMapData(entries);
        };
    }

    /** An element of an array, or a value of a map. */
    private static @Nullable Object member(JsonParser json, ValueReader reader, LogicalType type) throws IOException {
        checkArgument(type.isNullable() || json.currentToken() != JsonToken.VALUE_NULL);
        return reader.readNullable(json);
    }

    static void expect(JsonParser json, JsonToken token) throws UnreadableMessage {
        if (json.currentToken() != token) {
            throw new UnreadableMessage("found %s where %s is needed".formatted(json.currentToken(), token));
        }
    }
}
