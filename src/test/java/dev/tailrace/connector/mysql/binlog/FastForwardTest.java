package dev.tailrace.connector.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.shyiko.mysql.binlog.event.EventType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class FastForwardTest {
    private static final long START = 5_000_000_000L;

    private final List<String> seen = new ArrayList<>();
    private final FastForward forward = new FastForward(
            Position.startOf("server", "binlog.000001").at(START), event -> seen.add(event.type() + " " + event.end()));

    @BeforeEach
    void beginTheFile() {
        send(EventType.ROTATE, 0);
        send(EventType.FORMAT_DESCRIPTION, 126);
        send(EventType.EXT_WRITE_ROWS, START - 31);
    }

    @Test
    void nothingIsSeenBeforeTheOffset() {
        send(EventType.XID, START);
        send(EventType.ROTATE, START + 44);
        send(EventType.FORMAT_DESCRIPTION, 126);

        assertThat(seen)
                .containsExactly("FORMAT_DESCRIPTION 5000000000", "ROTATE 5000000044", "FORMAT_DESCRIPTION 126");
    }

    @Test
    void aFileThatEndsEarlyDoesNotCostTheNextOne() {
        assertThatThrownBy(() -> send(EventType.ROTATE, 4)).hasMessageContaining("ends before binlog.000001:" + START);
    }

    private void send(EventType type, long end) {
        assertThat(forward.test(new Event(type, 0, 0, end, new byte[0], 0))).isTrue();
    }
}
