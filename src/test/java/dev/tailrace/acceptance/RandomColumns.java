package dev.tailrace.acceptance;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Column types, each with a way to draw an SQL literal of it. */
final class RandomColumns {
    record Drawn(String sql, Function<Random, String> literal) {}

    static final Drawn MIXED_CASE = text("VARCHAR(20) COLLATE utf8mb4_0900_ai_ci", "aAbBzZåÅ_ 9ß😀");
    static final Drawn DATE =
            new Drawn("DATE", random -> "'" + LocalDate.ofEpochDay(random.nextLong(-719_000, 2_900_000)) + "'");
    static final Drawn UUID = bytes("BINARY(16)", 16);
    static final Drawn ONE_TENANT = new Drawn("INT", random -> "7");
    static final Drawn BIGINT = new Drawn("BIGINT", random -> String.valueOf(random.nextLong()));

    /** With few values each, so that the columns behind them in a key matter too. */
    static final List<Drawn> NARROW_KEYS = List.of(
            new Drawn("ENUM('z', 'a', 'm,n')", random -> String.valueOf(1 + random.nextInt(3))),
            new Drawn("SET('y', 'x', 'w')", random -> String.valueOf(random.nextInt(8))),
            new Drawn("BIT(3)", random -> String.valueOf(random.nextInt(8))),
            new Drawn("YEAR", random -> random.nextBoolean() ? "0" : String.valueOf(1901 + random.nextInt(3))),
            new Drawn("TINYINT", random -> String.valueOf(random.nextInt(-2, 2))),
            text("CHAR(1) CHARACTER SET latin1 COLLATE latin1_swedish_ci", "aZåäö€"));

    static final List<Drawn> WIDE_KEYS = List.of(
            new Drawn("BIGINT UNSIGNED", random -> Long.toUnsignedString(random.nextLong())),
            new Drawn("DECIMAL(50, 10)", random -> decimal(random, 160, 10)),
            new Drawn("FLOAT", random -> Double.toString((float) random.nextGaussian())),
            new Drawn("DOUBLE", RandomColumns::anyDouble),
            new Drawn(
                    "DATETIME(6)",
                    random -> "'%s %s'"
                            .formatted(
                                    LocalDate.ofEpochDay(random.nextLong(-9000, 9000)),
                                    LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000))),
            new Drawn(
                    "TIMESTAMP(3)",
                    random ->
                            "FROM_UNIXTIME(" + BigDecimal.valueOf(random.nextLong(1000, 2_147_000_000_000L), 3) + ")"),
            time(6),
            text("VARCHAR(12) CHARACTER SET gbk", "aB 中文汉字啊座"),
            text("VARCHAR(12) COLLATE utf8mb4_bin", "aA \t😀\uFFEE"),
            bytes("VARBINARY(6)", 6));

    static final List<Drawn> VALUES = Stream.of(
                    NARROW_KEYS,
                    WIDE_KEYS,
                    List.of(
                            MIXED_CASE,
                            DATE,
                            UUID,
                            BIGINT,
                            time(0),
                            time(1),
                            time(4),
                            bytes("BLOB", 300),
                            new Drawn("MEDIUMINT", random -> String.valueOf(random.nextInt(-8_388_608, 8_388_608))),
                            new Drawn("DECIMAL(18, 4)", random -> decimal(random, 59, 4)),
                            new Drawn("DECIMAL(9, 9)", random -> decimal(random, 29, 9)),
                            new Drawn("BIT(64)", random -> Long.toUnsignedString(random.nextLong())),
                            text("CHAR(100) CHARACTER SET utf16", "a 😀é"),
                            text("TEXT CHARACTER SET sjis", "a~ｱ日本"),
                            text("VARCHAR(9) CHARACTER SET gb18030", "a中😀é"),
                            new Drawn("JSON", random -> "JSON_ARRAY(" + json(random, 3) + ")")))
            .flatMap(List::stream)
            .toList();

    private RandomColumns() {}

    private static Drawn text(String sql, String alphabet) {
        List<String> characters =
                alphabet.codePoints().mapToObj(Character::toString).toList();
        int longest = sql.startsWith("CHAR(1)") ? 1 : 8;
        return new Drawn(
                sql,
                random -> random.ints(random.nextInt(longest + 1), 0, characters.size())
                        .mapToObj(characters::get)
                        .collect(joining("", "'", "'")));
    }

    private static Drawn bytes(String sql, int longest) {
        return new Drawn(sql, random -> {
            byte[] value = new byte[random.nextInt(longest + 1)];
            random.nextBytes(value);
            return "X'" + HexFormat.of().formatHex(value) + "'";
        });
    }

    private static Drawn time(int scale) {
        return new Drawn(
                "TIME(" + scale + ")",
                random -> "SEC_TO_TIME("
                        + BigDecimal.valueOf(
                                random.nextLong(-3_000_000_000_000L, 3_000_000_000_000L) >> random.nextInt(30), 6)
                        + ")");
    }

    private static String decimal(Random random, int bits, int scale) {
        return (random.nextBoolean() ? "-" : "")
                + new BigDecimal(
                                new BigInteger(1 + random.nextInt(bits / 8) * 8 + Math.min(7, bits % 8), random), scale)
                        .toPlainString();
    }

    private static String anyDouble(Random random) {
        return (random.nextBoolean() ? random.nextInt(-999, 999) : random.nextGaussian()) + "*1e"
                + random.nextInt(-25, 25);
    }

    private static String json(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 7 : 9)) {
            case 0 -> anyDouble(random);
            case 1 -> String.valueOf(random.nextLong() >> random.nextInt(64));
            case 2 -> decimal(random, 100, random.nextInt(5));
            case 3 -> "CHAR(%d, 47, %d USING utf8mb4)".formatted(random.nextInt(128), random.nextInt(128));
            case 4 ->
                List.of("NULL", "TRUE", "FALSE", "NOW(6)", "CURDATE()", "18446744073709551615")
                        .get(random.nextInt(6));
            case 5 -> time(6).literal().apply(random);
            case 6 -> bytes("", 90).literal().apply(random);
            case 7 -> "JSON_ARRAY(%s, %s)".formatted(json(random, depth - 1), json(random, depth - 1));
            default -> "JSON_OBJECT('é\"', %s, 'k', %s)".formatted(json(random, depth - 1), json(random, depth - 1));
        };
    }
}
