package dev.tailrace.connector.jdbc;

import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** What a MySQL column rounds or trims, which it does with no error even in strict mode. */
public final class Rounding {
    private static final int ANY = Integer.MAX_VALUE;
    private static final Pattern TIME_OF_DAY = Pattern.compile("(\\d+):(\\d+)(?::(\\d+(?:\\.\\d+)?))?");

    /** Which values of a declared type are stored as they are. */
    public enum Fit {
        ALL,
        SOME,
        /** The type is declared for fractions that the column has no room for. */
        TOO_COARSE
    }

    private enum Kind {
        EXACT("\\w*int|decimal"),
        FLOAT("float"),
        DOUBLE("double"),
        DATE("date"),
        TIME("datetime|timestamp|time"),
        CHAR("char"),
        VARCHAR("varchar"),
        OTHER(".*");

        private final String names;

        Kind(String names) {
            this.names = names;
        }
    }

    private final Kind kind;
    /** The digits behind the point, or the length of a text. */
    private final int limit;

    /** The type is MySQL's, such as {@code decimal(9,2)}. */
    public Rounding(String type) {
        String name = type.replaceFirst("(?s)\\W.*", "");
        Integer last = Ints.tryParse(type.replaceFirst(".*?(\\d+)\\).*", "$1"));
        kind = Stream.of(Kind.values())
                .filter(candidate -> name.matches(candidate.names))
                .findFirst()
                .orElseThrow();
        limit = last == null || name.endsWith("int") ? (isApproximate() ? ANY : 0) : last;
    }

    public Fit fit(LogicalType declared) {
        if (declared.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return kind == Kind.OTHER ? Fit.ALL : Fit.SOME;
        }
        if (declared.isAnyOf(LogicalTypeFamily.TIME, LogicalTypeFamily.TIMESTAMP)) {
            // Flink does not cut a value to its declared precision.
            return kind == Kind.DATE
                            || (kind == Kind.TIME && limit < Math.max(3, LogicalTypeChecks.getPrecision(declared)))
                    ? Fit.SOME
                    : Fit.ALL;
        }
        if (!declared.is(LogicalTypeFamily.NUMERIC) || !isNumber()) {
            return Fit.ALL;
        }
        if (declared.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            if (limit == ANY && (kind == Kind.DOUBLE || declared.is(LogicalTypeRoot.FLOAT))) {
                return Fit.ALL;
            }
            return limit == 0 ? Fit.TOO_COARSE : Fit.SOME;
        }
        if (LogicalTypeChecks.getScale(declared) > limit) {
            return Fit.TOO_COARSE;
        }
        return kind == Kind.EXACT || LogicalTypeChecks.getPrecision(declared) <= (kind == Kind.FLOAT ? 6 : 15)
                ? Fit.ALL
                : Fit.SOME;
    }

    /** Whether the declared type itself promises more than the column keeps. A VARCHAR trims only what is too long for it. */
    public boolean isNarrowerThan(LogicalType declared) {
        boolean onlyStrayDigits = kind == Kind.TIME
                && declared.isAnyOf(LogicalTypeFamily.TIME, LogicalTypeFamily.TIMESTAMP)
                && LogicalTypeChecks.getPrecision(declared) <= limit;
        return fit(declared) != Fit.ALL && kind != Kind.VARCHAR && !onlyStrayDigits;
    }

    public boolean isText() {
        return kind == Kind.CHAR || kind == Kind.VARCHAR;
    }

    /** Takes a value as Flink holds it. */
    boolean alters(@Nullable Object value) {
        if (value instanceof BinaryStringData text) {
            return isText() ? trims(text) : roundsText(text.toString());
        }
        if (value instanceof TimestampData time) {
            return roundsTime(
                    BigDecimal.valueOf(time.toLocalDateTime().toLocalTime().toNanoOfDay(), 9));
        }
        if (value instanceof Integer millis && kind == Kind.TIME) {
            return roundsTime(BigDecimal.valueOf(millis, 3));
        }
        if (value instanceof Number number) {
            return Double.isFinite(number.doubleValue()) && roundsNumber(new BigDecimal(number.toString()));
        }
        return value instanceof DecimalData decimal && roundsNumber(decimal.toBigDecimal());
    }

    private boolean trims(BinaryStringData text) {
        int size = text.getSizeInBytes();
        return size > 0 && text.byteAt(size - 1) == ' ' && (kind == Kind.CHAR || text.numChars() > limit);
    }

    private boolean roundsText(String text) {
        if (isNumber()) {
            try {
                return roundsNumber(new BigDecimal(text.strip()));
            } catch (NumberFormatException refusedByMySql) {
                return false;
            }
        }
        Matcher time = TIME_OF_DAY.matcher(text);
        return time.find()
                && (kind == Kind.DATE
                        ? !time.group().matches("[0:.]+")
                        : time.group(3) != null && roundsTime(new BigDecimal(time.group(3))));
    }

    private boolean roundsTime(BigDecimal seconds) {
        return kind == Kind.DATE ? seconds.signum() != 0 : kind == Kind.TIME && isTooFine(seconds);
    }

    private boolean roundsNumber(BigDecimal number) {
        return isNumber() && (isTooFine(number) || (isApproximate() && !isPrintedAsItIs(number)));
    }

    /** Of all the numbers that are stored as one float or double, only the one that it is printed as is kept. */
    private boolean isPrintedAsItIs(BigDecimal number) {
        String stored =
                kind == Kind.FLOAT ? Float.toString(number.floatValue()) : Double.toString(number.doubleValue());
        return !stored.endsWith("Infinity") && new BigDecimal(stored).compareTo(number) == 0;
    }

    private boolean isTooFine(BigDecimal value) {
        return value.stripTrailingZeros().scale() > limit;
    }

    private boolean isNumber() {
        return kind == Kind.EXACT || isApproximate();
    }

    private boolean isApproximate() {
        return kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }
}
