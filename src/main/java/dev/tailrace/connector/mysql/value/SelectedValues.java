package dev.tailrace.connector.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.server.Queries;
import java.math.BigDecimal;

/**
 * Reads values from the text of a SELECT. {@link LoggedValues} gives the same objects for the binlog:
 *
 * <ul>
 *   <li>Long: integers and BIT (the bits, if unsigned), YEAR, TIME in microseconds, and the number of an ENUM or SET
 *   <li>BigDecimal, Float, Double
 *   <li>Integer for a DATE, TimestampData for DATETIME and TIMESTAMP, or else {@link Temporals.NoDate}
 *   <li>byte[]: text and JSON in UTF-8, binary types, geometry
 * </ul>
 */
public final class SelectedValues {
    private static final int DIGITS_IN_A_LONG = 18;

    private SelectedValues() {}

    public static String expression(Column column) {
        String name = Queries.quote(column.name());
        return switch (column.type().kind()) {
            // MySQL prints these rounded.
            case FLOAT, DOUBLE -> "CAST(" + name + " AS DOUBLE)";
            case ENUM, SET -> "CAST(" + name + " AS UNSIGNED)";
            default -> name;
        };
    }

    public static Object parse(ColumnType type, byte[] text) {
        return switch (type.kind()) {
            case INTEGER, YEAR, ENUM, SET ->
                text[0] == '-' ? -digits(text, 1, text.length) : digits(text, 0, text.length);
            case BIT -> Bytes.bigEndian(text, 0, text.length);
            case DECIMAL -> decimal(text, type.scale());
            case FLOAT -> (float) floating(text);
            case DOUBLE -> floating(text);
            case DATE -> Temporals.date(field(text, 0, 4), field(text, 5, 7), field(text, 8, 10));
            case DATETIME, TIMESTAMP ->
                Temporals.dateTime(field(text, 0, 4), field(text, 5, 7), field(text, 8, 10), time(text, 11));
            case TIME -> text[0] == '-' ? -time(text, 1) : time(text, 0);
            case TEXT, JSON, BYTES, GEOMETRY -> text;
        };
    }

    private static BigDecimal decimal(byte[] text, int scale) {
        if (text.length > DIGITS_IN_A_LONG) {
            return new BigDecimal(new String(text, US_ASCII));
        }
        long unscaled = 0;
        for (byte character : text) {
            unscaled = character < '0' ? unscaled : unscaled * 10 + (character - '0');
        }
        return BigDecimal.valueOf(text[0] == '-' ? -unscaled : unscaled, scale);
    }

    private static double floating(byte[] text) {
        return NumberInput.parseDouble(new String(text, US_ASCII), true);
    }

    private static long time(byte[] text, int from) {
        int colon = text[from + 2] == ':' ? from + 2 : from + 3;
        long micros = 0;
        for (int index = colon + 7; index < colon + 13; index++) {
            micros = micros * 10 + (index < text.length ? text[index] - '0' : 0);
        }
        return Temporals.micros(
                digits(text, from, colon),
                digits(text, colon + 1, colon + 3),
                digits(text, colon + 4, colon + 6),
                micros);
    }

    private static int field(byte[] text, int from, int to) {
        return (int) digits(text, from, to);
    }

    /** Overflows on purpose, into the bits of an unsigned number. */
    private static long digits(byte[] text, int from, int to) {
        long number = 0;
        for (int index = from; index < to; index++) {
            number = number * 10 + (text[index] - '0');
        }
        return number;
    }
}
