package dev.tailrace.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

@Tag("system-programs")
final class CampaignIT {
    @Test
    void everyOutputIsExactAfterOneFaultOfEachKind() {
        assertThat(new CommandLine(new Campaign())
                        .execute("--faults=24", "--seed=" + Long.getLong("seed", System.currentTimeMillis())))
                .isZero();
    }
}
