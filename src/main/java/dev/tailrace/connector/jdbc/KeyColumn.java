package dev.tailrace.connector.jdbc;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * A column of a target's key, as MySQL stores it. A row must be found again by the very value that it was written with.
 *
 * @param type such as {@code decimal(9,2)}
 */
record KeyColumn(
        int position, String quoted, RowData.FieldGetter getter, String type, boolean isText, int fractionDigits) {
    static List<KeyColumn> of(Target target, Connection connection) throws SQLException {
        List<KeyColumn> key = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet columns = statement.executeQuery("SHOW FULL COLUMNS FROM " + target.quoted())) {
            while (columns.next()) {
                int position =
                        Iterables.indexOf(target.type().getFieldNames(), columns.getString("Field")::equalsIgnoreCase);
                if (target.key().contains(position)) {
                    String type = columns.getString("Type");
                    key.add(new KeyColumn(
                            position,
                            target.column(position),
                            RowData.createFieldGetter(
                                    target.type().getTypeAt(position).copy(true), position),
                            type,
                            columns.getString("Collation") != null,
                            fractionDigits(type)));
                }
            }
        }
        if (key.size() < target.key().size()) {
            throw new SQLException("%s lacks a column of the declared key".formatted(target.table()), "42S22");
        }
        return key;
    }

    /** The index finds a text by its collation. Only the very same text is this key's row. */
    String condition(String parameter) {
        return isText
                ? "%1$s = :%2$s AND CONVERT(%1$s USING utf8mb4) COLLATE utf8mb4_0900_bin = CONVERT(:%2$s USING utf8mb4)"
                        .formatted(quoted, parameter)
                : (type.startsWith("float") ? "%s = CAST(:%s AS FLOAT)" : "%s = :%s").formatted(quoted, parameter);
    }

    /** Whether MySQL would round or trim the row's value, which it does without an error. */
    boolean wouldAlter(RowData row) {
        Object value = getter.getFieldOrNull(row);
        if (value instanceof StringData text) {
            return type.startsWith("char") && text.toString().endsWith(" ");
        }
        if (value instanceof TimestampData time) {
            long nanoOfDay = time.toLocalDateTime().toLocalTime().toNanoOfDay();
            return type.equals("date") ? nanoOfDay != 0 : isTooFine(BigDecimal.valueOf(nanoOfDay, 9));
        }
        if (value instanceof Double || value instanceof Float) {
            return wouldRound(new BigDecimal(value.toString()));
        }
        if (value instanceof Integer millis && (type.equals("time") || type.startsWith("time("))) {
            return isTooFine(BigDecimal.valueOf(millis, 3));
        }
        if (value instanceof Number whole) {
            return isApproximate() && wouldRound(BigDecimal.valueOf(whole.longValue()));
        }
        return value instanceof DecimalData decimal && wouldRound(decimal.toBigDecimal());
    }

    private boolean isApproximate() {
        return type.startsWith("float") || type.startsWith("double");
    }

    private boolean wouldRound(BigDecimal number) {
        return isTooFine(number) || (isApproximate() && !isPrintedAsItIs(number));
    }

    /** Of all the numbers that are stored as one float or double, only the one that it is printed as may be a key. */
    private boolean isPrintedAsItIs(BigDecimal number) {

        String stored =
                type.startsWith("float") ? Float.toString(number.floatValue()) : Double.toString(number.doubleValue());
        return !stored.endsWith("Infinity") && new BigDecimal(stored).compareTo(number) == 0;
    }

    private boolean isTooFine(BigDecimal value) {
        return value.stripTrailingZeros().scale() > fractionDigits;
    }

    static int fractionDigits(String type) {
        if (type.matches("(decimal|datetime|timestamp|time)\\b.*|(float|double)\\(.*")) {
            return Objects.requireNonNullElse(Ints.tryParse(type.replaceFirst(".*?(\\d+)\\).*", "$1")), 0);
        }
        return type.matches("\\w*int\\b.*") ? 0 : Integer.MAX_VALUE;
    }
}
