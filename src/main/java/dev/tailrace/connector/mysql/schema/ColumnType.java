package dev.tailrace.connector.mysql.schema;

import java.util.List;
import java.util.Locale;

/**
 * A MySQL type, as far as it shapes values.
 *
 * @param size bits of a number, digits of a DECIMAL, or the greatest length of a string
 * @param scale digits behind the point
 * @param padded CHAR and BINARY, which are filled up to their size
 * @param members of an ENUM or SET, with a ? for each character that MySQL's dictionary cannot show
 */
public record ColumnType(Kind kind, long size, int scale, boolean unsigned, boolean padded, List<String> members) {
    /** A FLOAT or DOUBLE that is not rounded. */
    static final int ANY_SCALE = 31;

    /** Types whose values are of one sort. */
    public enum Kind {
        INTEGER,
        BIT,
        YEAR,
        DECIMAL,
        FLOAT,
        DOUBLE,
        DATE,
        DATETIME,
        TIMESTAMP,
        TIME,
        TEXT,
        ENUM,
        SET,
        JSON,
        BYTES,
        GEOMETRY
    }

    /** As SHOW COLUMNS prints it. */
    public static ColumnType listed(String type) {
        return TypeNames.listed(type);
    }

    public static ColumnType of(Kind kind, long size, int scale, boolean unsigned) {
        return new ColumnType(kind, size, scale, unsigned, false, List.of());
    }

    /** Whether the binlog, which knows no members and counts strings in bytes, would describe both alike. */
    public boolean isStoredAs(ColumnType logged) {
        return kind == logged.kind
                && switch (kind) {
                    case INTEGER -> size == logged.size && unsigned == logged.unsigned;
                    case BIT, DECIMAL, DATETIME, TIMESTAMP, TIME -> size == logged.size && scale == logged.scale;
                    default -> true;
                };
    }

    /**
     * Whether every value stays what it was when the column gets the next type.
     *
     * @param strict whether MySQL refused the change if it had to cut a value off. It rounds without asking.
     */
    boolean keepsValuesAs(ColumnType next, boolean strict) {
        boolean same = kind == next.kind;
        boolean fits = strict || next.size >= size;
        return switch (kind) {
            case INTEGER ->
                (same && (strict || (unsigned == next.unsigned ? fits : unsigned && next.size > size)))
                        || (next.kind == Kind.DECIMAL && next.size <= 38 && (strict || next.size - next.scale >= 20));
            case DECIMAL ->
                same
                        && next.scale >= scale
                        && (size > 38) == (next.size > 38)
                        && (size <= 38 || next.scale == scale)
                        && (strict || (next.size - next.scale >= size - scale && (unsigned || !next.unsigned)));
            case FLOAT, DOUBLE, DATETIME, TIMESTAMP -> same && next.scale >= scale;
            case TIME -> same && next.scale == scale;
            case TEXT -> same && fits && (padded || !next.padded);
            case BYTES -> same && (next.padded ? padded && next.size == size : fits);
            case ENUM ->
                same ? next.members.containsAll(members) : next.kind == Kind.TEXT && (strict || next.size >= 255);
            case SET ->
                same && next.members.stream().filter(members::contains).toList().equals(members);
            case BIT, YEAR, DATE, JSON, GEOMETRY -> same && fits;
        };
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
