package dev.tailrace.engine;

import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.RepairReport;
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
 * @param readSince for each topic that had earlier messages, the time from which all were read
 * @param watermarks by topic or captured table, also for those that declare none
 * @param expired changes whose earlier row had left the state
 * @param repair the newest, also after its job has ended
 * @param capture the MySQL source, while it runs
 */
public record Readings(
        Map<String, Long> sourceRows,
        Map<String, Long> topicRows,
        Map<String, Long> sinkRows,
        Map<String, Long> rejected,
        Map<String, Long> kafkaLag,
        Map<String, Instant> readSince,
        Map<String, EventTime> watermarks,
        long expired,
        Optional<RepairReport> repair,
        Optional<CaptureReport> capture) {}
