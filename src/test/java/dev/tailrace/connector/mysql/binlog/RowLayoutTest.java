package dev.tailrace.connector.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.EventType;
import dev.tailrace.connector.mysql.value.Charsets;
import java.util.BitSet;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

final class RowLayoutTest {
    private static final String ID_AND_FLAGS = "010000000000 0100 ";

    /** Eight TINYINTs, and a ninth column that only the rows event counts, so that its bitmap is a byte longer. */
    @Test
    void theHiddenColumnOfAFunctionalIndexShiftsNoValue() {
        RowLayout layout = new RowLayout(
                event(EventType.TABLE_MAP, "016400 017400 08 0101010101010101 00 00"), new Charsets(null));
        Event rows = event(EventType.EXT_WRITE_ROWS, "0200 09 ff00 00 0102030405060708");

        assertThat(layout.isWhole(rows)).isTrue();
        assertThat(layout.decode(rows, BitSet.valueOf(new long[] {0xFF})))
                .singleElement()
                .satisfies(change -> assertThat(change.after()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L));
    }

    private static Event event(EventType type, String hex) {
        byte[] body = HexFormat.of().parseHex((ID_AND_FLAGS + hex).replace(" ", ""));
        return new Event(type, 0, 0, 0, body, body.length);
    }
}
