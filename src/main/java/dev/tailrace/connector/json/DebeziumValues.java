package dev.tailrace.connector.json;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Debezium's own encodings: a DECIMAL as Base64, and dates and times as numbers. Their scale or unit comes from the
 * message's schema, and where it has none, from the declared type.
 *
 * @param fields the schemas of a row's fields, by name
 */
record DebeziumValues(Map<String, JsonNode> fields) {
    static final DebeziumValues WITHOUT_SCHEMA = new DebeziumValues(Map.of());

    /** The end of the year 9999. A larger number cannot be milliseconds. */
    private static final long MOST_MILLIS = 253_402_300_800_000L;

    /** The start of the year 0. */
    private static final long FEWEST_MILLIS = -62_167_219_200_000L;

    /** From the schema of an envelope, or of a key. */
    static DebeziumValues of(JsonNode schema) throws UnreadableMessage {
        JsonNode row = Streams.stream(schema.path("fields"))
                .filter(field -> field.path("field").asText().equals("after") && field.has("fields"))
                .findFirst()
                .orElse(schema);
        Map<String, JsonNode> fields = new HashMap<>();
        for (JsonNode field : row.path("fields")) {
            if (fields.put(field.path("field").asText(), field) != null) {
                throw new UnreadableMessage("its schema has two fields of one name");
            }
        }
        return new DebeziumValues(fields);
    }

    ValueReader reader(String field, LogicalType type, ValueReader plain) {
        JsonNode schema = fields.getOrDefault(field, MissingNode.getInstance());
        String name = schema.path("name").asText();
        boolean isDecimal = name.endsWith(".Decimal");
        return switch (type.getTypeRoot()) {
            case DECIMAL -> {
                DecimalType declared = (DecimalType) type;
                int scale = schema.at("/parameters/scale").asInt(declared.getScale());
                yield json -> json.currentToken() == JsonToken.VALUE_STRING
                                && (isDecimal || (schema.isMissingNode() && isBase64(json.getText(), scale)))
                        ? ValueReaders.decimal(
                                new BigDecimal(
                                        new BigInteger(Base64.getDecoder().decode(ValueReaders.digits(json))), scale),
                                declared)
                        : plain.read(json);
            }
            case DATE -> numberOr(plain, Math::toIntExact);
            case TIME_WITHOUT_TIME_ZONE ->
                numberOr(plain, number -> {
                    long millis = number / (name.contains("Nano") ? 1_000_000 : name.endsWith(".Time") ? 1 : 1000);
                    return (int) ChronoField.MILLI_OF_DAY.checkValidValue(millis);
                });
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                numberOr(plain, number -> timestamp(number, unit(name, number, LogicalTypeChecks.getPrecision(type))));
            default ->
                json -> {
                    checkArgument(!isDecimal || json.currentToken().isNumeric());
                    return plain.read(json);
                };
        };
    }

    /** A decimal that Debezium writes as text has a point if it has a scale. */
    private static boolean isBase64(String text, int scale) {
        return text.length() % 4 == 0 && !text.contains(".") && (scale > 0 || !text.matches("-?\\d+"));
    }

    private static TimestampData timestamp(long number, ChronoUnit unit) {
        Instant instant = Instant.EPOCH.plus(number, unit);
        checkArgument(instant.toEpochMilli() >= FEWEST_MILLIS && instant.toEpochMilli() < MOST_MILLIS);
        return TimestampData.fromInstant(instant);
    }

    private static ChronoUnit unit(String schemaName, long number, int precision) {
        if (!schemaName.isEmpty()) {
            return schemaName.contains("Nano")
                    ? ChronoUnit.NANOS
                    : schemaName.contains("Micro") ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
        }
        boolean large = Math.abs(number) > MOST_MILLIS;
        // Microseconds around 1970, or the milliseconds of a column that is declared finer than it is.
        checkArgument(large || precision <= 3 || number == 0);
        return large ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
    }

    private static ValueReader numberOr(ValueReader plain, LongFunction<Object> fromNumber) {
        return json -> json.currentToken() == JsonToken.VALUE_NUMBER_INT
                ? fromNumber.apply(json.getLongValue())
                : plain.read(json);
    }
}
