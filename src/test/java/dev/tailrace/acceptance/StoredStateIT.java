package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Scratch;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release has stored must open in every later one. If this fails, write a migration; the archives never change. */
final class StoredStateIT {
    @ParameterizedTest
    @ValueSource(strings = {"1", "1-checksummed"})
    void goesOnFromFormatVersion(String version) throws Exception {
        try (Scratch scratch = new Scratch()) {
            StoredPipeline stored = StoredPipeline.open(scratch, version);
            stored.mysql.execute("UPDATE kept.sales SET n = 5 WHERE id = 2");
            stored.service.start().await("STREAMING");
            Await.until(
                    "the change has passed",
                    RealServers.PATIENCE,
                    () -> stored.service
                                            .status()
                                            .at("/counts/sinks/message_log")
                                            .asInt()
                                    == 2
                            && !stored.mysql.rows("SELECT * FROM kept.pairs").isEmpty());

            assertThat(stored.service.process().terminate()).isZero();
            assertThat(stored.service.process().output()).doesNotContainIgnoringCase("repair");
            assertThat(stored.kafka.read("kept.sales"))
                    .map(ConsumerRecord::value)
                    .map(value -> value.replaceAll("[^-+IUD\\d]", ""))
                    .containsExactly("110+I", "220+I", "330+I", "220-U", "25+U");
            // Row 1 is in these only through the state of the join and of the aggregate.
            assertThat(stored.mysql.rows("SELECT * FROM kept.pairs WHERE city = 'oslo'"))
                    .containsExactly(List.of("oslo", "30", "10"));
            assertThat(RealServers.values(stored.script(
                                    "SELECT COUNT(*), SUM(n) FROM lake; SELECT COUNT(*), COUNT(DISTINCT place) FROM message_log;")
                            .sql()))
                    .containsExactly(List.of("3", "45"), List.of("5", "5"));
        }
    }
}
