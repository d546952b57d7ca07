package dev.tailrace.connector.mysql.value;

import dev.tailrace.connector.mysql.server.Session;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntBinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Turns text from the binlog into UTF-8 exactly as a SELECT would. Java's tables differ from MySQL's for many
 * character sets and lack others, so the server is asked, once for each character.
 */
public final class Charsets {
    private final Session session;
    private final Map<Integer, UnaryOperator<byte[]>> byCollation = new ConcurrentHashMap<>();

    public Charsets(Session session) {
        this.session = session;
    }

    public UnaryOperator<byte[]> toUtf8(int collation) {
        return byCollation.computeIfAbsent(collation, id -> {
            String charset =
                    session.value("SELECT CHARACTER_SET_NAME FROM information_schema.COLLATIONS WHERE ID = " + id);
            return charset.startsWith("utf8") || charset.equals("binary")
                    ? UnaryOperator.identity()
                    : transcoder(charset);
        });
    }

    private UnaryOperator<byte[]> transcoder(String charset) {
        Map<Long, byte[]> characters = new ConcurrentHashMap<>();
        IntBinaryOperator widths = widths(charset);
        boolean extendsAscii = widths.applyAsInt('a', 0) == 1 && !charset.equals("swe7");
        return text -> {
            if (extendsAscii && isAscii(text)) {
                return text;
            }
            ByteArrayOutputStream utf8 = new ByteArrayOutputStream(text.length * 2);
            int at = 0;
            while (at < text.length) {
                int second = at + 1 < text.length ? text[at + 1] & 0xFF : 0;
                int width = Math.min(widths.applyAsInt(text[at] & 0xFF, second), text.length - at);
                utf8.writeBytes(characters.computeIfAbsent(
                        Bytes.bigEndian(text, at, width), code -> ask(charset, code, width)));
                at += width;
            }
            return utf8.toByteArray();
        };
    }

    private byte[] ask(String charset, long code, int width) {
        String hex = HexFormat.of().toHexDigits(code, 2 * width);
        return HexFormat.of()
                .parseHex(session.value("SELECT HEX(CONVERT(_%s X'%s' USING utf8mb4))".formatted(charset, hex)));
    }

    /** The bytes in a character, from its first two. */
    private static IntBinaryOperator widths(String charset) {
        return switch (charset) {
            case "ucs2" -> (first, second) -> 2;
            case "utf16" -> (first, second) -> (first & 0xFC) == 0xD8 ? 4 : 2;
            case "utf16le" -> (first, second) -> (second & 0xFC) == 0xD8 ? 4 : 2;
            case "utf32" -> (first, second) -> 4;
            case "big5", "euckr", "gb2312", "gbk" -> (first, second) -> first < 0x80 ? 1 : 2;
            case "gb18030" -> (first, second) -> first < 0x80 ? 1 : second <= '9' ? 4 : 2;
            case "sjis", "cp932" -> (first, second) -> first <= 0x80 || (first >= 0xA0 && first < 0xE0) ? 1 : 2;
            case "ujis", "eucjpms" -> (first, second) -> first < 0x80 ? 1 : first == 0x8F ? 3 : 2;
            default -> (first, second) -> 1;
        };
    }

    public static boolean isAscii(byte[] text) {
        int bits = 0;
        for (byte character : text) {
            bits |= character;
        }
        return bits >= 0;
    }
}
