package dev.tailrace.connector.json;

import static dev.tailrace.connector.json.MessageReaderTest.TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Properties of the JSON formats, on damaged messages. {@code -Dseed} draws other damage. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class MessageFuzzTest {
    private static final int ROUNDS = 20_000;
    private static final String CHANGE = MessageReaderTest.MESSAGE.formatted("+I");
    private static final String ROW = CHANGE.substring("{\"data\":".length(), CHANGE.lastIndexOf(",\"op\""));
    private static final String WRAPPED = """
            {"schema":{"fields":[{"field":"after","fields":[{"field":"d","name":"connect.Decimal","parameters":{"scale":"%s"}},\
            {"field":"ts","name":"time.MicroTimestamp"}]}]},"payload":{"before":{"d":"%s","dt":9,"t":5000,"ts":1500},"after":%s,"op":"u"}}""";
    private static final Pattern VALUE = Pattern.compile("(?<=:)(\"[^\"]*\"|[-\\d.]+|true)");
    private static final List<String> ODD_VALUES = Splitter.on(' ').splitToList("""
            null true [] {} [[null]] {"a":{}} "" "d" "NaN" -0.0 1e400 1e-400 1e999999999 "1e-2147483647" "999999999" -2147483648 \
            9223372036854775807 -9223372036854775808 99999999999999999999 "+999999999-12-31" "9999-12-31T23:59:60Z" "24:00" "2026" "AA" "\\ud800\"""");

    private final Random random = new Random(Long.getLong("seed", 1));
    private final MessageReader reader = new MessageReader(TYPE, false, List.of());
    private final CanalReader canal =
            new CanalReader(JsonShape.CANAL, TYPE, List.of(), new CanalReader.Include(null, null));
    private final MessageWriter writer = new MessageWriter(TYPE, JsonOptions.DEFAULT);

    @ParameterizedTest
    @EnumSource(JsonShape.class)
    void aDamagedMessageIsRefusedOrGivesRowsThatSurviveBeingWritten(JsonShape shape) throws IOException {
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            byte[] message = damaged(
                    switch (shape) {
                        case PLAIN -> ROW;
                        case CHANGELOG -> CHANGE;
                        case DEBEZIUM -> WRAPPED.formatted(2, "dTA=", ROW.replace("300.00", "\"dTA=\""));
                        case CANAL -> "{\"data\":[%s],\"old\":[{\"n\":1}],\"type\":\"UPDATE\"}".formatted(ROW);
                        case MAXWELL -> "{\"type\":\"update\",\"old\":{\"n\":1},\"data\":%s}".formatted(ROW);
                    });
            List<RowData> rows;
            try {
                rows = switch (shape) {
                    case PLAIN -> reader.plain(message);
                    case CHANGELOG -> reader.changelog(message);
                    case DEBEZIUM -> reader.debezium(message);
                    case CANAL, MAXWELL -> canal.read(message);
                };
            } catch (IOException | RuntimeException e) {
                assertThat(e).as(new String(message, UTF_8)).isInstanceOf(UnreadableMessage.class);
                refused++;
                continue;
            }
            for (RowData row : rows) {
                String written = new String(writer.plain(row), UTF_8);
                assertThat(written).as(new String(message, UTF_8)).isEqualTo(writtenAgain(written));
            }
        }
        assertThat(refused).isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
    }

    @Test
    void whatWouldTakeHoursIsRefused() {
        String digits = "1".repeat(15_000_000);
        for (String message : List.of(
                WRAPPED.formatted(500_000_000, "dTA=", "{}"),
                WRAPPED.formatted(2, digits, "{}"),
                WRAPPED.formatted(2, "dTA=", "{\"n\":\"" + digits + "\"}"),
                WRAPPED.formatted(2, "dTA=", "{\"n\":" + digits + "}"),
                WRAPPED.formatted(2, "dTA=", "{\"s\":" + "[".repeat(100_000) + "}"),
                "{\"payload\":".repeat(100_000))) {
            assertThatThrownBy(() -> reader.debezium(message.getBytes(UTF_8))).isInstanceOf(UnreadableMessage.class);
        }
    }

    private String writtenAgain(String written) {
        try {
            return new String(writer.plain(reader.plain(written.getBytes(UTF_8)).get(0)), UTF_8);
        } catch (IOException e) {
            return e.getMessage();
        }
    }

    /** With another value in one place, or another byte. */
    private byte[] damaged(String message) {
        if (random.nextBoolean()) {
            List<MatchResult> values = VALUE.matcher(message).results().toList();
            MatchResult value = values.get(random.nextInt(values.size()));
            return (message.substring(0, value.start())
                            + ODD_VALUES.get(random.nextInt(ODD_VALUES.size()))
                            + message.substring(value.end()))
                    .getBytes(UTF_8);
        }
        byte[] bytes = message.getBytes(UTF_8);
        bytes[random.nextInt(bytes.length)] =
                (byte) (random.nextBoolean() ? random.nextInt(256) : "{}[]\",:-0e9n\\ ".charAt(random.nextInt(14)));
        return bytes;
    }
}
