package dev.tailrace.connector.mysql.value;

import com.google.common.base.Strings;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.util.Locale;
import org.apache.flink.table.data.TimestampData;

/** Dates and times from their fields. No time zone is involved: the session and the binlog are both in UTC. */
final class Temporals {
    static final long MICROS_PER_SECOND = 1_000_000;
    static final long SECONDS_PER_DAY = 86_400;

    /** What MySQL can store and no calendar has. */
    record NoDate(int year, int month, int day, long microOfDay) {
        boolean hasZeroPart() {
            return month == 0 || day == 0;
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%04d-%02d-%02d %s", year, month, day, timeText(microOfDay, 6));
        }
    }

    private Temporals() {}

    static Object date(int year, int month, int day) {
        return exists(year, month, day)
                ? (Object) (int) LocalDate.of(year, month, day).toEpochDay()
                : new NoDate(year, month, day, 0);
    }

    static Object dateTime(int year, int month, int day, long microOfDay) {
        return exists(year, month, day)
                ? instant(LocalDate.of(year, month, day).toEpochDay() * SECONDS_PER_DAY, microOfDay)
                : new NoDate(year, month, day, microOfDay);
    }

    static TimestampData instant(long epochSecond, long micros) {
        return TimestampData.fromEpochMillis(epochSecond * 1000 + micros / 1000, (int) (micros % 1000) * 1000);
    }

    static long micros(long hours, long minutes, long seconds, long micros) {
        return (hours * 3600 + minutes * 60 + seconds) * MICROS_PER_SECOND + micros;
    }

    /** As SELECT shows a TIME with this many fractional digits. */
    static String timeText(long signedMicros, int scale) {
        long micros = Math.abs(signedMicros);
        long seconds = micros / MICROS_PER_SECOND;
        String text = (signedMicros < 0 ? "-" : "") + digits(seconds / 3600, 2) + ":" + digits(seconds / 60 % 60, 2)
                + ":" + digits(seconds % 60, 2);
        return scale == 0
                ? text
                : text + "." + digits(micros % MICROS_PER_SECOND, 6).substring(0, scale);
    }

    /** As SELECT shows a DATETIME. */
    static String dateTimeText(TimestampData timestamp, int scale) {
        LocalDateTime dateTime = timestamp.toLocalDateTime();
        return dateTime.toLocalDate() + " " + timeText(dateTime.toLocalTime().toNanoOfDay() / 1000, scale);
    }

    private static String digits(long number, int width) {
        return Strings.padStart(Long.toString(number), width, '0');
    }

    private static boolean exists(int year, int month, int day) {
        return month != 0 && day != 0 && day <= Month.of(month).length(Year.isLeap(year));
    }
}
