package dev.tailrace.connector.mysql.value;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.schema.ColumnType.Kind;
import dev.tailrace.problem.ErrorCode;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;

/** Reads values from row events, into the objects that {@link SelectedValues} lists. */
public final class LoggedValues {
    private static final int BINARY_COLLATION = 63;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4};
    private static final int[] MICROS_PER_FRACTION_UNIT = {0, 10_000, 100, 1};

    /** Reads one value. */
    public interface Decoder {
        Object decode(byte[] bytes, int at, int length);
    }

    /** How one column lies in a row: behind a length of {@code lengthBytes}, or else in {@code fixedLength} bytes. */
    public record Cell(ColumnType type, int lengthBytes, int fixedLength, Decoder decoder) {}

    private LoggedValues() {}

    /**
     * The cell of a column that a table map describes.
     *
     * @param nextCollation asked once for each string column
     */
    public static Cell cell(int typeCode, int meta, boolean unsigned, IntSupplier nextCollation, Charsets charsets) {
        return switch (com.github.shyiko.mysql.binlog.event.deserialization.ColumnType.byCode(typeCode)) {
            case TINY -> integer(1, unsigned);
            case SHORT -> integer(2, unsigned);
            case INT24 -> integer(3, unsigned);
            case LONG -> integer(4, unsigned);
            case LONGLONG -> integer(8, unsigned);
            case YEAR ->
                fixed(Kind.YEAR, 0, 0, 1, (bytes, at, length) -> bytes[at] == 0 ? 0L : 1900L + (bytes[at] & 0xFF));
            case BIT ->
                fixed(
                        Kind.BIT,
                        (meta >> 8) * 8 + (meta & 0xFF),
                        0,
                        (meta >> 8) + ((meta & 0xFF) + 7) / 8,
                        Bytes::bigEndian);
            case FLOAT ->
                fixed(
                        Kind.FLOAT,
                        0,
                        0,
                        4,
                        (bytes, at, length) -> Float.intBitsToFloat((int) Bytes.littleEndian(bytes, at, 4)));
            case DOUBLE ->
                fixed(
                        Kind.DOUBLE,
                        0,
                        0,
                        8,
                        (bytes, at, length) -> Double.longBitsToDouble(Bytes.littleEndian(bytes, at, 8)));
            case NEWDECIMAL -> decimal(meta & 0xFF, meta >> 8);
            case DATE -> fixed(Kind.DATE, 0, 0, 3, LoggedValues::date);
            case DATETIME_V2 -> fixed(Kind.DATETIME, 0, meta, 5 + (meta + 1) / 2, LoggedValues::dateTime);
            case TIMESTAMP_V2 -> fixed(Kind.TIMESTAMP, 0, meta, 4 + (meta + 1) / 2, LoggedValues::timestamp);
            case TIME_V2 -> fixed(Kind.TIME, 0, meta, 3 + (meta + 1) / 2, LoggedValues::time);
            case VARCHAR -> string(meta < 256 ? 1 : 2, 0, nextCollation.getAsInt(), charsets);
            case BLOB, VECTOR -> string(meta, 0, nextCollation.getAsInt(), charsets);
            case STRING -> padded(meta, nextCollation, charsets);
            case JSON -> prefixed(Kind.JSON, meta, (bytes, at, length) -> JsonText.of(copy(bytes, at, length)));
            case GEOMETRY -> prefixed(Kind.GEOMETRY, meta, LoggedValues::copy);
            default ->
                throw ErrorCode.BINLOG_UNUSABLE.failure(
                        "the binlog has a column of type %d, which this release does not know".formatted(typeCode),
                        "upgrade");
        };
    }

    private static Cell integer(int width, boolean unsigned) {
        int unused = unsigned ? 0 : 64 - 8 * width;
        return new Cell(
                ColumnType.of(Kind.INTEGER, 8L * width, 0, unsigned),
                0,
                width,
                (bytes, at, length) -> Bytes.littleEndian(bytes, at, length) << unused >> unused);
    }

    private static Cell decimal(int precision, int scale) {
        return fixed(
                Kind.DECIMAL,
                precision,
                scale,
                packedLength(precision - scale) + packedLength(scale),
                (bytes, at, length) ->
                        AbstractRowsEventDataDeserializer.asBigDecimal(precision, scale, copy(bytes, at, length)));
    }

    private static int packedLength(int digits) {
        return digits / 9 * 4 + BYTES_FOR_DIGITS[digits % 9];
    }

    private static Object date(byte[] bytes, int at, int length) {
        int packed = (int) Bytes.littleEndian(bytes, at, length);
        return Temporals.date(packed >> 9, packed >> 5 & 0xF, packed & 0x1F);
    }

    private static Object dateTime(byte[] bytes, int at, int length) {
        long packed = Bytes.bigEndian(bytes, at, 5);
        int months = (int) (packed >> 22 & 0x1FFFF);
        return Temporals.dateTime(
                months / 13,
                months % 13,
                (int) (packed >> 17 & 0x1F),
                clock(packed & 0x1FFFF, fraction(bytes, at + 5, length - 5)));
    }

    private static Object timestamp(byte[] bytes, int at, int length) {
        long seconds = Bytes.bigEndian(bytes, at, 4);
        return seconds == 0
                ? Temporals.dateTime(0, 0, 0, 0)
                : Temporals.instant(seconds, fraction(bytes, at + 4, length - 4));
    }

    /** Clock and fraction are one number, with an offset that makes it unsigned. */
    private static Object time(byte[] bytes, int at, int length) {
        int fractionBits = 8 * (length - 3);
        long signed = Bytes.bigEndian(bytes, at, length) - (0x80_0000L << fractionBits);
        long packed = Math.abs(signed);
        return Long.signum(signed)
                * clock(
                        packed >> fractionBits,
                        (packed & ((1L << fractionBits) - 1)) * MICROS_PER_FRACTION_UNIT[length - 3]);
    }

    private static long clock(long packed, long micros) {
        return Temporals.micros(packed >> 12, packed >> 6 & 0x3F, packed & 0x3F, micros);
    }

    private static long fraction(byte[] bytes, int at, int length) {
        return Bytes.bigEndian(bytes, at, length) * MICROS_PER_FRACTION_UNIT[length];
    }

    /** CHAR, BINARY, ENUM and SET share a type code. The first byte of the metadata has the real one. */
    private static Cell padded(int meta, IntSupplier nextCollation, Charsets charsets) {
        int realType = meta >> 8 | 0x30;
        int length = (meta & 0xFF) | (~meta >> 4 & 0x300);
        return switch (realType) {
            case 247 -> fixed(Kind.ENUM, 0, 0, length, Bytes::littleEndian);
            case 248 -> fixed(Kind.SET, 0, 0, length, Bytes::littleEndian);
            default -> string(length < 256 ? 1 : 2, length, nextCollation.getAsInt(), charsets);
        };
    }

    private static Cell string(int lengthBytes, int paddedLength, int collation, Charsets charsets) {
        if (collation == BINARY_COLLATION) {
            // The log leaves out the zeros that fill a BINARY.
            return prefixed(
                    Kind.BYTES,
                    lengthBytes,
                    paddedLength == 0
                            ? LoggedValues::copy
                            : (bytes, at, length) -> Arrays.copyOf(copy(bytes, at, length), paddedLength));
        }
        UnaryOperator<byte[]> toUtf8 = charsets.toUtf8(collation);
        return prefixed(Kind.TEXT, lengthBytes, (bytes, at, length) -> toUtf8.apply(copy(bytes, at, length)));
    }

    private static Cell fixed(Kind kind, int size, int scale, int length, Decoder decoder) {
        return new Cell(ColumnType.of(kind, size, scale, false), 0, length, decoder);
    }

    private static Cell prefixed(Kind kind, int lengthBytes, Decoder decoder) {
        return new Cell(ColumnType.of(kind, 0, 0, false), lengthBytes, 0, decoder);
    }

    private static byte[] copy(byte[] bytes, int at, int length) {
        return Arrays.copyOfRange(bytes, at, at + length);
    }
}
