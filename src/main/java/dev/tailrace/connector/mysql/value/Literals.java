package dev.tailrace.connector.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.table.data.TimestampData;

/** Writes a value back as SQL, for MySQL to compare. No text of the value is in it, only digits. */
public final class Literals {
    private Literals() {}

    /** The collation is empty for what is not text. */
    public static String of(ColumnType type, String collation, Object value) {
        if (value instanceof Temporals.NoDate) {
            return "CAST('" + value + "' AS DATETIME(6))";
        }
        return switch (type.kind()) {
            case INTEGER, BIT, YEAR, ENUM, SET, DECIMAL ->
                Numbers.decimal(type, value).toPlainString();
            case FLOAT, DOUBLE -> {
                String digits = Double.toString(((Number) value).doubleValue());
                yield digits.contains("E") ? digits : digits + "E0";
            }
            case DATE -> "CAST('" + LocalDate.ofEpochDay((Integer) value) + "' AS DATE)";
            case DATETIME, TIMESTAMP ->
                "CAST('" + Temporals.dateTimeText((TimestampData) value, 6) + "' AS DATETIME(6))";
            case TIME -> "CAST('" + Temporals.timeText((Long) value, 6) + "' AS TIME(6))";
            case TEXT ->
                "CONVERT(_utf8mb4 " + hex(value) + " USING " + collation.substring(0, collation.indexOf('_'))
                        + ") COLLATE " + collation;
            case BYTES, JSON, GEOMETRY -> "_binary " + hex(value);
        };
    }

    /** A key for people to read, such as {@code id = 7}. */
    public static String shown(List<Column> columns, List<Object> values) {
        return Streams.zip(
                        columns.stream(),
                        values.stream(),
                        (column, value) -> column.name() + " = "
                                + (column.type().kind() == ColumnType.Kind.TEXT
                                        ? "'" + new String((byte[]) value, UTF_8) + "'"
                                        : of(column.type(), "", value)))
                .collect(joining(", "));
    }

    private static String hex(Object bytes) {
        return "X'" + HexFormat.of().formatHex((byte[]) bytes) + "'";
    }
}
