package dev.tailrace.connector.mysql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tailrace.connector.mysql.schema.ColumnType;
import java.math.BigDecimal;
import java.math.MathContext;

/** Numbers of any MySQL type as decimals. */
final class Numbers {
    private Numbers() {}

    static BigDecimal decimal(ColumnType type, Object value) {
        if (value instanceof Long number) {
            return number < 0 && isUnsigned(type)
                    ? new BigDecimal(Long.toUnsignedString(number))
                    : BigDecimal.valueOf(number);
        }
        if (value instanceof Float number) {
            return new BigDecimal(NumberOutput.toString(number, true));
        }
        return value instanceof Double number ? shortest(number) : (BigDecimal) value;
    }

    /** The fewest digits that read back as this double. */
    static BigDecimal shortest(double value) {
        BigDecimal printed = new BigDecimal(NumberOutput.toString(value, true));
        // That printer never goes below two digits.
        BigDecimal oneDigit = printed.round(new MathContext(1));
        return printed.precision() == 2 && oneDigit.doubleValue() == value ? oneDigit : printed;
    }

    static boolean isUnsigned(ColumnType type) {
        return type.unsigned() || type.kind() == ColumnType.Kind.SET;
    }
}
