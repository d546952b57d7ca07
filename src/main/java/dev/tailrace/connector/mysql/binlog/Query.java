package dev.tailrace.connector.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.EventType;
import dev.tailrace.connector.mysql.schema.Tokens;
import dev.tailrace.connector.mysql.value.Bytes;
import dev.tailrace.connector.mysql.value.Charsets;
import java.util.Arrays;

/** A statement in the binlog, with the session's settings that decide how it reads. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Query(String database, long sqlMode, int collation, byte[] sql) {
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSET = 4;
    private static final int CATALOG = 6;
    private static final int UTF8MB4 = 255;

    static Query of(Event statement) {
        Event event = statement.held();
        byte[] body = event.body();
        int at = event.type() == EventType.EXECUTE_LOAD_QUERY ? 26 : 13;
        int databaseAt = at + (int) Bytes.littleEndian(body, 11, 2);
        long sqlMode = 0;
        int collation = UTF8MB4;
        // The server writes these first, so the others need not be known.
        while (at < databaseAt) {
            int code = body[at++];
            sqlMode = code == SQL_MODE ? Bytes.littleEndian(body, at, 8) : sqlMode;
            collation = code == CHARSET ? (int) Bytes.littleEndian(body, at, 2) : collation;
            at = switch (code) {
                case FLAGS, AUTO_INCREMENT -> at + 4;
                case SQL_MODE -> at + 8;
                case CATALOG -> at + 1 + body[at];
                default -> databaseAt;
            };
        }
        int databaseLength = body[8] & 0xFF;
        return new Query(
                new String(body, databaseAt, databaseLength, UTF_8),
                sqlMode,
                collation,
                Arrays.copyOfRange(body, databaseAt + databaseLength + 1, event.length()));
    }

    /** Good for the statements that the server writes itself. */
    String controlText() {
        return new String(sql, UTF_8);
    }

    Tokens tokens(Charsets charsets) {
        return Tokens.of(
                new String(
                        Charsets.isAscii(sql) ? sql : charsets.toUtf8(collation).apply(sql), UTF_8),
                sqlMode);
    }
}
