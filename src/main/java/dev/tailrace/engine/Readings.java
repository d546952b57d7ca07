package dev.tailrace.engine;

import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.schema.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What the job's metrics say.
 *
 * @param sourceRows changes read from MySQL, by op
 * @param topicRows rows read from Kafka, by topic
 * @param sinkRows rows written, by the sink table's name
 * @param rejected records and rows that could not be used, by the topic that they went to
 * @param kafkaLag messages not yet read, by topic
 * @param repaired what the newest repair has published
 * @param capture the MySQL source, while it runs
 */
public record Readings(
        Map<String, Long> sourceRows,
        Map<String, Long> topicRows,
        Map<String, Long> sinkRows,
        Map<String, Long> rejected,
        Map<String, Long> kafkaLag,
        Optional<Comparison> repaired,
        Optional<Capture> capture) {

    /**
     * The MySQL source.
     *
     * @param readUpTo everything that MySQL committed before this has been read; the epoch if that is not known
     * @param retention how long MySQL keeps its binlog; zero for ever
     */
    public record Capture(
            boolean streaming,
            double snapshotProgress,
            String position,
            Instant readUpTo,
            TableState.Drift drift,
            boolean awaitsCheckpoint,
            Duration retention) {}
}
