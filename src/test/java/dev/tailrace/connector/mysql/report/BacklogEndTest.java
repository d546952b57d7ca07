package dev.tailrace.connector.mysql.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

final class BacklogEndTest {
    private static final long LONG_AGO = 1;

    private long now = 60_000;
    private final BacklogEnd end = new BacklogEnd(() -> Instant.ofEpochMilli(now));

    @Test
    void oldRowsAskForOneCheckpointAfterASilence() {
        end.moreRows();
        end.ranDry();
        assertThat(end.isReached(LONG_AGO)).isFalse();
        now += 100;
        assertThat(end.isReached(LONG_AGO)).isTrue();

        end.checkpointed();
        end.ranDry();
        now += 100;
        assertThat(end.isReached(LONG_AGO)).isFalse();
    }

    @Test
    void liveRowsKeepToTheSchedule() {
        end.moreRows();
        end.ranDry();
        now += 100;
        assertThat(end.isReached(now - 105)).isFalse();
    }
}
