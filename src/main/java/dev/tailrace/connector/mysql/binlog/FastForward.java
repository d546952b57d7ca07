package dev.tailrace.connector.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import java.util.function.Predicate;

/**
 * Makes a file that is read from its start look as if it were read from an offset. A request has 32 bits for the
 * offset, and one large transaction can take a file past them.
 */
final class FastForward implements Predicate<Event> {
    static final long LARGEST_START = 0xFFFF_FFFFL;

    private final Position start;
    private final Predicate<Event> listener;
    private long passed;

    FastForward(Position start, Predicate<Event> listener) {
        this.start = start;
        this.listener = listener;
    }

    @Override
    public boolean test(Event event) {
        if (passed >= start.offset()) {
            return listener.test(event);
        }
        if (event.end() < passed || event.type() == EventType.HEARTBEAT) {
            throw BinlogConnection.lost("the file ends before " + start);
        }
        passed = event.end();
        // The description says whether this is the file that was read before.
        return event.type() != EventType.FORMAT_DESCRIPTION
                || listener.test(new Event(
                        event.type(), event.millis(), start.offset(), start.offset(), event.body(), event.length()));
    }
}
