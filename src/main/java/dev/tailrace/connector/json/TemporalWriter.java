package dev.tailrace.connector.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.time.LocalDate;
import org.apache.flink.table.data.TimestampData;

/** Writes dates and times digit by digit, because a DateTimeFormatter costs more than the rest of a row. */
final class TemporalWriter {
    private static final long MILLIS_PER_DAY = 86_400_000;

    private final byte[] text = new byte[48];
    private final char separator;
    private int length;

    TemporalWriter(char separator) {
        this.separator = separator;
    }

    void date(JsonGenerator json, Object epochDay) throws IOException {
        appendDate((Integer) epochDay);
        finish(json);
    }

    void time(JsonGenerator json, Object millisOfDay) throws IOException {
        appendTime((Integer) millisOfDay, 0);
        finish(json);
    }

    void dateTime(JsonGenerator json, Object timestamp) throws IOException {
        appendDateTime((TimestampData) timestamp);
        finish(json);
    }

    void instant(JsonGenerator json, Object timestamp) throws IOException {
        appendDateTime((TimestampData) timestamp);
        append('Z');
        finish(json);
    }

    private void appendDateTime(TimestampData timestamp) {
        appendDate(Math.floorDiv(timestamp.getMillisecond(), MILLIS_PER_DAY));
        append(separator);
        appendTime((int) Math.floorMod(timestamp.getMillisecond(), MILLIS_PER_DAY), timestamp.getNanoOfMillisecond());
    }

    private void appendDate(long epochDay) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            date.toString().chars().forEach(this::append);
            return;
        }
        appendDigits(date.getYear(), 4);
        append('-');
        appendDigits(date.getMonthValue(), 2);
        append('-');
        appendDigits(date.getDayOfMonth(), 2);
    }

    private void appendTime(int millisOfDay, int nanoOfMillisecond) {
        int seconds = millisOfDay / 1000;
        appendDigits(seconds / 3600, 2);
        append(':');
        appendDigits(seconds / 60 % 60, 2);
        append(':');
        appendDigits(seconds % 60, 2);
        int nanos = millisOfDay % 1000 * 1_000_000 + nanoOfMillisecond;
        if (nanos != 0) {
            append('.');
            appendDigits(nanos, 9);
            while (text[length - 1] == '0') {
                length--;
            }
        }
    }

    private void appendDigits(int value, int width) {
        int rest = value;
        for (int index = length + width - 1; index >= length; index--) {
            text[index] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += width;
    }

    private void append(int character) {
        text[length++] = (byte) character;
    }

    private void finish(JsonGenerator json) throws IOException {
        json.writeRawUTF8String(text, 0, length);
        length = 0;
    }
}
