package dev.tailrace.connector.time;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.util.TimeWindowUtil;

/**
 * When one of Flink's operators would drop a row, or count it only in part.
 *
 * @param column holds the row's time, or for {@link Rule#WINDOW_CLOSED} the end of its window
 * @param zone in which windows begin and end
 * @param sliceMillis for {@link Rule#SLICE_CLOSED}, the distance between the ends of two windows
 */
public record Lateness(Rule rule, int column, ZoneId zone, long sliceMillis, long offsetMillis)
        implements Serializable {
    public enum Rule {
        NEVER,
        BEFORE_WATERMARK,
        UP_TO_WATERMARK,
        SLICE_CLOSED,
        WINDOW_CLOSED
    }

    public static Lateness of(Rule rule, int column) {
        return new Lateness(rule, column, ZoneOffset.UTC, 0, 0);
    }

    boolean isLate(RowData row, long watermark) {
        long time = row.getTimestamp(column, 3).getMillisecond();
        return switch (rule) {
            case NEVER -> false;
            case BEFORE_WATERMARK -> time < watermark;
            case UP_TO_WATERMARK -> time <= watermark;
            case SLICE_CLOSED -> TimeWindowUtil.isWindowFired(endOfSlice(time), watermark, zone);
            case WINDOW_CLOSED -> TimeWindowUtil.isWindowFired(time, watermark, zone);
        };
    }

    private long endOfSlice(long time) {
        long wallClock = TimeWindowUtil.toUtcTimestampMills(time, zone);
        return wallClock - Math.floorMod(wallClock - offsetMillis, sliceMillis) + sliceMillis;
    }
}
