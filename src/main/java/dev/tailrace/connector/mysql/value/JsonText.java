package dev.tailrace.connector.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonFormatter;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HexFormat;

/** Prints the binlog's binary JSON as SELECT does. The binlog client's own printer has other spaces and numbers. */
final class JsonText implements JsonFormatter {
    private static final int MOST_PLAIN_DIGITS = 15;
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private final StringBuilder text = new StringBuilder();

    private JsonText() {}

    static byte[] of(byte[] binary) {
        if (binary.length == 0) {
            return "null".getBytes(UTF_8);
        }
        JsonText printer = new JsonText();
        try {
            JsonBinary.parse(binary, printer);
        } catch (IOException e) {
            throw ErrorCode.BINLOG_UNUSABLE.needingRepair("a JSON value in the binlog cannot be read");
        }
        return printer.text.toString().getBytes(UTF_8);
    }

    @Override
    public void beginObject(int size) {
        text.append('{');
    }

    @Override
    public void endObject() {
        text.append('}');
    }

    @Override
    public void beginArray(int size) {
        text.append('[');
    }

    @Override
    public void endArray() {
        text.append(']');
    }

    @Override
    public void nextEntry() {
        text.append(", ");
    }

    @Override
    public void name(String name) {
        value(name);
        text.append(": ");
    }

    @Override
    public void value(String value) {
        text.append('"');
        for (int index = 0; index < value.length(); index++) {
            char character = value.charAt(index);
            int escape = character >= ' ' && character != '"' && character != '\\'
                    ? -1
                    : "\"\\\b\f\n\r\t".indexOf(character);
            if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (character < ' ') {
                text.append("\\u").append(HexFormat.of().toHexDigits(character));
            } else {
                text.append(character);
            }
        }
        text.append('"');
    }

    @Override
    public void value(int value) {
        text.append(value);
    }

    @Override
    public void value(long value) {
        text.append(value);
    }

    @Override
    public void value(double value) {
        BigDecimal digits = Numbers.shortest(Math.abs(value)).stripTrailingZeros();
        int beforePoint = digits.precision() - digits.scale();
        text.append(Double.doubleToRawLongBits(value) < 0 ? "-" : "");
        if (beforePoint > -MOST_PLAIN_DIGITS && (beforePoint <= MOST_PLAIN_DIGITS || digits.scale() > 0)) {
            text.append(digits.toPlainString()).append(digits.scale() > 0 ? "" : ".0");
        } else {
            text.append(new BigDecimal(digits.unscaledValue(), digits.precision() - 1).toPlainString())
                    .append('e')
                    .append(beforePoint - 1);
        }
    }

    @Override
    public void value(BigInteger value) {
        text.append(value);
    }

    @Override
    public void value(BigDecimal value) {
        text.append(value.toPlainString());
    }

    @Override
    public void value(boolean value) {
        text.append(value);
    }

    @Override
    public void valueNull() {
        text.append("null");
    }

    @Override
    public void valueYear(int year) {
        text.append(year);
    }

    @Override
    public void valueDate(int year, int month, int day) {
        value(new Temporals.NoDate(year, month, day, 0).toString().substring(0, 10));
    }

    @Override
    public void valueDatetime(int year, int month, int day, int hour, int minute, int second, int micros) {
        value(new Temporals.NoDate(year, month, day, Temporals.micros(hour, minute, second, micros)).toString());
    }

    @Override
    public void valueTime(int hour, int minute, int second, int micros) {
        valueTime(hour < 0, Math.abs(hour), minute, second, micros);
    }

    @Override
    public void valueTime(boolean negative, int hour, int minute, int second, int micros) {
        value(Temporals.timeText((negative ? -1 : 1) * Temporals.micros(hour, minute, second, micros), 6));
    }

    @Override
    public void valueTimestamp(long epochSecond, int micros) {
        value(Temporals.dateTimeText(Temporals.instant(epochSecond, micros), 6));
    }

    @Override
    public void valueOpaque(ColumnType type, byte[] value) {
        if (type == ColumnType.VAR_STRING) {
            value(new String(value, UTF_8));
        } else {
            value("base64:type" + type.getCode() + ":" + BASE64.encodeToString(value));
        }
    }
}
