package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.judge.Judge;
import dev.tailrace.judge.Trial;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A share of the judge's trials. {@code -Dseed} names the first of others, and {@code -Dtrials} says how many. */
final class GeneratedQueriesIT {
    private static final int QUERIES = 10;
    private static final long FIRST_SEED = Long.getLong("seed", 1);

    @RegisterExtension
    final RealServers servers = new RealServers();

    static LongStream seeds() {
        return LongStream.range(FIRST_SEED, FIRST_SEED + Long.getLong("trials", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void equalMySqlsAnswerInEveryRound(long seed) throws Exception {
        assertThat(new Judge(servers.mysql, servers.kafka, false).faultsIn(Trial.draw(seed, QUERIES)))
                .as("-Dseed=%d", seed)
                .isEmpty();
    }

    @Test
    @Tag("long")
    void doSoThroughAKill() throws Exception {
        assertThat(new Judge(servers.mysql, servers.kafka, true).faultsIn(Trial.draw(-FIRST_SEED, QUERIES)))
                .isEmpty();
    }
}
