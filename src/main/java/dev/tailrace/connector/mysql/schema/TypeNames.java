package dev.tailrace.connector.mysql.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.mysql.schema.ColumnType.Kind;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Reads a type as SHOW COLUMNS prints it, or as people write it in DDL. */
final class TypeNames {
    private static final long LONGEST = 0xFFFF_FFFFL;

    private TypeNames() {}

    /** Leaves the tokens behind the type's arguments, where the column's attributes start. */
    static ColumnType read(Tokens definition) {
        return read(definition, TypeNames::writtenMember);
    }

    /** As SHOW COLUMNS prints it, with a member that is no text as x'..'. */
    static ColumnType listed(String type) {
        return read(Tokens.of(type, 0), literal -> literal.take("x") ? "?" : literal.text());
    }

    private static ColumnType read(Tokens definition, Function<Tokens, String> member) {
        definition.skip("NATIONAL");
        String name = definition.text().toLowerCase(Locale.ROOT);
        boolean varying = definition.take("VARYING") || definition.take("VARCHAR");
        definition.skip("PRECISION");
        List<Tokens> arguments = definition.arguments();
        boolean unsigned = definition.contains("UNSIGNED") || definition.contains("ZEROFILL");
        Kind string = definition.contains("CHARACTER", "SET", "binary")
                        || definition.contains("CHARSET", "binary")
                        || definition.contains("COLLATE", "binary")
                        || definition.contains("BYTE")
                ? Kind.BYTES
                : Kind.TEXT;
        if (name.equals("enum") || name.equals("set")) {
            return new ColumnType(
                    name.equals("enum") ? Kind.ENUM : Kind.SET,
                    0,
                    0,
                    false,
                    false,
                    arguments.stream()
                            .map(member)
                            .map(Column::asDictionaryShows)
                            .map(CharMatcher.is(' ')::trimTrailingFrom)
                            .toList());
        }
        List<Integer> numbers = arguments.stream().map(TypeNames::number).toList();
        return switch (name) {
            case "tinyint", "int1", "bool", "boolean" -> ColumnType.of(Kind.INTEGER, 8, 0, unsigned);
            case "smallint", "int2" -> ColumnType.of(Kind.INTEGER, 16, 0, unsigned);
            case "mediumint", "middleint", "int3" -> ColumnType.of(Kind.INTEGER, 24, 0, unsigned);
            case "int", "integer", "int4" -> ColumnType.of(Kind.INTEGER, 32, 0, unsigned);
            case "bigint", "int8" -> ColumnType.of(Kind.INTEGER, 64, 0, unsigned);
            case "serial" -> ColumnType.of(Kind.INTEGER, 64, 0, true);
            case "bit" -> ColumnType.of(Kind.BIT, at(numbers, 0, 1), 0, true);
            case "decimal", "dec", "numeric", "fixed" ->
                ColumnType.of(Kind.DECIMAL, at(numbers, 0, 10), at(numbers, 1, 0), unsigned);
            case "float", "float4" ->
                ColumnType.of(
                        numbers.size() == 1 && numbers.get(0) > 24 ? Kind.DOUBLE : Kind.FLOAT,
                        0,
                        at(numbers, 1, ColumnType.ANY_SCALE),
                        false);
            case "double", "real", "float8" ->
                ColumnType.of(Kind.DOUBLE, 0, at(numbers, 1, ColumnType.ANY_SCALE), false);
            case "year", "date", "json" -> ColumnType.of(Kind.valueOf(name.toUpperCase(Locale.ROOT)), 0, 0, false);
            case "datetime", "timestamp", "time" ->
                ColumnType.of(Kind.valueOf(name.toUpperCase(Locale.ROOT)), 0, at(numbers, 0, 0), false);
            case "char", "character", "nchar" ->
                new ColumnType(string, at(numbers, 0, 1), 0, false, !varying, List.of());
            case "binary" -> new ColumnType(Kind.BYTES, at(numbers, 0, 1), 0, false, true, List.of());
            case "varchar", "nvarchar" -> ColumnType.of(string, at(numbers, 0, 1), 0, false);
            case "varbinary", "vector" -> ColumnType.of(Kind.BYTES, at(numbers, 0, 2048), 0, false);
            case "tinytext", "text", "mediumtext", "longtext" -> ColumnType.of(string, capacity(name), 0, false);
            case "tinyblob", "blob", "mediumblob", "longblob" -> ColumnType.of(Kind.BYTES, capacity(name), 0, false);
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geomcollection",
                    "geometrycollection" -> ColumnType.of(Kind.GEOMETRY, 0, 0, false);
            default -> throw new Tokens.Unreadable();
        };
    }

    /** A string, or bytes as 0x4C, x'4C', 0b1001100 or b'1001100'. */
    private static String writtenMember(Tokens literal) {
        if (literal.atQuoted()) {
            return literal.text();
        }
        String written = literal.text().toLowerCase(Locale.ROOT).replaceFirst("^0", "")
                + (literal.hasMore() ? literal.text() : "");
        if (!written.matches("x\\p{XDigit}*|b[01]*")) {
            throw new Tokens.Unreadable();
        }
        boolean hex = written.startsWith("x");
        String digits = written.substring(1);
        int length = hex ? (digits.length() + 1) / 2 : (digits.length() + 7) / 8;
        String text = length == 0 ? "" : new String(new BigInteger(digits, hex ? 16 : 2).toByteArray(), ISO_8859_1);
        // Other bytes mean what the column's character set makes of them, and only the server knows that.
        if (text.length() != length || !CharMatcher.inRange(' ', '~').matchesAllOf(text)) {
            throw new Tokens.Unreadable();
        }
        return text;
    }

    private static int number(Tokens argument) {
        return Optional.ofNullable(Ints.tryParse(argument.text())).orElseThrow(Tokens.Unreadable::new);
    }

    private static int at(List<Integer> numbers, int index, int fallback) {
        return index < numbers.size() ? numbers.get(index) : fallback;
    }

    private static long capacity(String name) {
        return name.startsWith("tiny")
                ? 0xFF
                : name.startsWith("medium") ? 0xFF_FFFF : name.startsWith("long") ? LONGEST : 0xFFFF;
    }
}
