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
        appendPair(date.getYear() / 100);
        appendPair(date.getYear() % 100);
        append('-');
        appendPair(date.getMonthValue());
        append('-');
        appendPair(date.getDayOfMonth());
    }

    private void appendTime(int millisOfDay, int nanoOfMillisecond) {
        int seconds = millisOfDay / 1000;
        appendPair(seconds / 3600);
        append(':');
        appendPair(seconds / 60 % 60);
        append(':');
        appendPair(seconds % 60);
        int millis = millisOfDay % 1000;
        if (millis != 0 || nanoOfMillisecond != 0) {
            append('.');
            append('0' + millis / 100);
            appendPair(millis % 100);
            if (nanoOfMillisecond != 0) {
                appendPair(nanoOfMillisecond / 10_000);
                appendPair(nanoOfMillisecond / 100 % 100);
                appendPair(nanoOfMillisecond % 100);
            }
            while (text[length - 1] == '0') {
                length--;
            }
        }
    }

    private void appendPair(int digits) {
        append('0' + digits / 10);
        append('0' + digits % 10);
    }

    private void append(int character) {
        text[length++] = (byte) character;
    }

    private void finish(JsonGenerator json) throws IOException {
        json.writeRawUTF8String(text, 0, length);
        length = 0;
    }
}
