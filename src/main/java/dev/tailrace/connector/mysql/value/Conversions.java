package dev.tailrace.connector.mysql.value;

import com.google.common.primitives.Longs;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.schema.ColumnType.Kind;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's values into those of a Flink type, exactly or not at all.
 *
 * @param zone in which a DATETIME is an instant, and a TIMESTAMP a wall-clock time
 * @param labels gives the text of an ENUM's or SET's numbers
 */
public record Conversions(ZoneId zone, Function<Column, LongFunction<StringData>> labels) {
    private static final Set<Kind> WHOLE = EnumSet.of(Kind.INTEGER, Kind.BIT, Kind.YEAR);
    private static final Set<Kind> NUMERIC =
            EnumSet.of(Kind.INTEGER, Kind.BIT, Kind.YEAR, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE);
    private static final Set<Kind> DATED = EnumSet.of(Kind.DATE, Kind.DATETIME, Kind.TIMESTAMP);

    /** Converts a value, or a NULL. */
    public interface Conversion {
        @Nullable
        Object apply(@Nullable Object value);
    }

    /** The type that holds every value of a MySQL type, and gives table mode its JSON. */
    public static LogicalType naturalType(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER, BIT, YEAR -> type.unsigned() && type.size() == 64 ? new DecimalType(20, 0) : new BigIntType();
            case DECIMAL ->
                type.size() > DecimalType.MAX_PRECISION
                        ? VarCharType.STRING_TYPE
                        : new DecimalType((int) type.size(), type.scale());
            case FLOAT -> new FloatType();
            case DOUBLE -> new DoubleType();
            case DATE -> new DateType();
            case DATETIME -> new TimestampType(6);
            case TIMESTAMP -> new LocalZonedTimestampType(6);
            case TIME, TEXT, ENUM, SET, JSON -> VarCharType.STRING_TYPE;
            case BYTES, GEOMETRY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
        };
    }

    public Conversion of(Column column, LogicalType target) {
        UnaryOperator<Object> conversion = find(column, target)
                .orElseThrow(() -> ErrorCode.TABLE_MISMATCH.failure(
                        "column `%s` is of a MySQL %s type, which cannot be read as %s"
                                .formatted(column.name(), column.type(), target.asSummaryString()),
                        "declare it as " + naturalType(column.type()).asSummaryString()));
        boolean nullable = target.isNullable();
        return value -> {
            if (value != null && !(value instanceof Temporals.NoDate)) {
                try {
                    return conversion.apply(value);
                } catch (ArithmeticException e) {
                    throw misfit(
                            column,
                            target,
                            "a value",
                            "declare it as " + naturalType(column.type()).asSummaryString() + " and "
                                    + Fixes.START_AGAIN + ", or ");
                }
            }
            if (value instanceof Temporals.NoDate date && !date.hasZeroPart()) {
                throw misfit(column, target, "a day that its month does not have", "");
            }
            if (!nullable) {
                throw misfit(column, target, "a NULL or a zero date", "");
            }
            return null;
        };
    }

    /** A conversion throws ArithmeticException for a value that does not fit, as the JDK's exact ones do. */
    private Optional<UnaryOperator<Object>> find(Column column, LogicalType target) {
        ColumnType type = column.type();
        Kind kind = type.kind();
        return switch (target.getTypeRoot()) {
            case BOOLEAN ->
                when(
                        NUMERIC.contains(kind),
                        value -> Numbers.decimal(type, value).signum() != 0);
            case TINYINT -> when(NUMERIC.contains(kind), value -> (byte) whole(type, value, Byte.SIZE));
            case SMALLINT -> when(NUMERIC.contains(kind), value -> (short) whole(type, value, Short.SIZE));
            case INTEGER -> when(NUMERIC.contains(kind), value -> (int) whole(type, value, Integer.SIZE));
            case BIGINT ->
                WHOLE.contains(kind) && naturalType(type) instanceof BigIntType
                        ? Optional.of(value -> value)
                        : when(NUMERIC.contains(kind), value -> whole(type, value, Long.SIZE));
            case DECIMAL ->
                when(NUMERIC.contains(kind), value -> decimal(Numbers.decimal(type, value), (DecimalType) target));
            case FLOAT ->
                when(
                        NUMERIC.contains(kind),
                        value -> value instanceof Float
                                ? value
                                : readsBack(
                                        type,
                                        value,
                                        Numbers.decimal(type, value).floatValue()));
            case DOUBLE ->
                when(
                        NUMERIC.contains(kind),
                        value -> kind == Kind.FLOAT || kind == Kind.DOUBLE
                                ? (Object) ((Number) value).doubleValue()
                                : readsBack(
                                        type,
                                        value,
                                        Numbers.decimal(type, value).doubleValue()));
            case DATE -> when(DATED.contains(kind), value -> kind == Kind.DATE ? value : date(wallClock(kind, value)));
            case TIME_WITHOUT_TIME_ZONE -> when(kind == Kind.TIME, value -> millisOfDay((Long) value));
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                when(DATED.contains(kind), value -> held(wallClock(kind, value), target));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                when(DATED.contains(kind), value -> held(instant(kind, value), target));
            case CHAR, VARCHAR -> Optional.of(new Texts(column, labels).conversion(value -> wallClock(kind, value)));
            case BINARY, VARBINARY ->
                kind == Kind.BIT
                        ? Optional.of(value ->
                                Arrays.copyOfRange(Longs.toByteArray((Long) value), 8 - (int) (type.size() + 7) / 8, 8))
                        : when(
                                EnumSet.of(Kind.BYTES, Kind.GEOMETRY, Kind.TEXT, Kind.JSON)
                                        .contains(kind),
                                value -> value);
            case ARRAY ->
                kind == Kind.SET && target.getChildren().get(0).is(LogicalTypeFamily.CHARACTER_STRING)
                        ? Optional.of(new Texts(column, labels).members())
                        : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static long whole(ColumnType type, Object value, int bits) {
        long number = value instanceof Long exact && (exact >= 0 || !type.unsigned())
                ? exact
                : Numbers.decimal(type, value).longValueExact();
        require(number << (64 - bits) >> (64 - bits) == number);
        return number;
    }

    private static DecimalData decimal(BigDecimal number, DecimalType target) {
        DecimalData data = DecimalData.fromBigDecimal(
                number.setScale(target.getScale(), RoundingMode.UNNECESSARY), target.getPrecision(), target.getScale());
        require(data != null);
        return data;
    }

    private static Object readsBack(ColumnType type, Object value, Number approximate) {
        require(Double.isFinite(approximate.doubleValue())
                && Numbers.decimal(type, approximate).compareTo(Numbers.decimal(type, value)) == 0);
        return approximate;
    }

    private TimestampData wallClock(Kind kind, Object value) {
        return switch (kind) {
            case DATE -> Temporals.instant((Integer) value * Temporals.SECONDS_PER_DAY, 0);
            case TIMESTAMP ->
                TimestampData.fromLocalDateTime(LocalDateTime.ofInstant(((TimestampData) value).toInstant(), zone));
            default -> (TimestampData) value;
        };
    }

    private TimestampData instant(Kind kind, Object value) {
        return kind == Kind.TIMESTAMP
                ? (TimestampData) value
                : TimestampData.fromInstant(
                        wallClock(kind, value).toLocalDateTime().atZone(zone).toInstant());
    }

    /** Up to a precision of 3, Flink keeps milliseconds and no more. */
    private static TimestampData held(TimestampData timestamp, LogicalType target) {
        require(timestamp.getNanoOfMillisecond() == 0
                || !TimestampData.isCompact(LogicalTypeChecks.getPrecision(target)));
        return timestamp;
    }

    private static int date(TimestampData timestamp) {
        LocalDateTime dateTime = timestamp.toLocalDateTime();
        require(dateTime.toLocalTime().equals(LocalTime.MIDNIGHT));
        return (int) dateTime.toLocalDate().toEpochDay();
    }

    private static int millisOfDay(long micros) {
        require(micros >= 0 && micros < Temporals.SECONDS_PER_DAY * Temporals.MICROS_PER_SECOND && micros % 1000 == 0);
        return (int) (micros / 1000);
    }

    static void require(boolean fits) {
        if (!fits) {
            throw new ArithmeticException();
        }
    }

    private static Optional<UnaryOperator<Object>> when(boolean possible, UnaryOperator<Object> conversion) {
        return possible ? Optional.of(conversion) : Optional.empty();
    }

    private static ProblemException misfit(Column column, LogicalType target, String what, String otherFix) {
        return ErrorCode.VALUE_DOES_NOT_FIT.needingRepair(
                "column `%s` holds %s, which does not fit %s".formatted(column.name(), what, target.asSummaryString()),
                repair -> otherFix + "correct the row and " + repair);
    }
}
