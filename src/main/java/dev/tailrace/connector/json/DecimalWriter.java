package dev.tailrace.connector.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.apache.flink.table.data.DecimalData;

/** Writes decimals with all the digits of their scale. Those that fit a long need no BigDecimal and no String. */
final class DecimalWriter implements ValueWriter {
    private final char[] text = new char[24];

    @Override
    public void write(JsonGenerator json, Object value) throws IOException {
        DecimalData decimal = (DecimalData) value;
        if (!decimal.isCompact()) {
            json.writeNumber(decimal.toBigDecimal().toPlainString());
            return;
        }
        long unscaled = decimal.toUnscaledLong();
        int start = text.length;
        long left = Math.abs(unscaled);
        for (int place = 0; left > 0 || place <= decimal.scale(); place++, left /= 10) {
            if (place == decimal.scale() && place > 0) {
                text[--start] = '.';
            }
            text[--start] = (char) ('0' + left % 10);
        }
        if (unscaled < 0) {
            text[--start] = '-';
        }
        json.writeNumber(text, start, text.length - start);
    }
}
