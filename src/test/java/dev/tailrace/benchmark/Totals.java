package dev.tailrace.benchmark;

import com.google.common.collect.Iterators;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A query over topics that are filled, and its right answer.
 *
 * @param sources the topics' definitions
 * @param columns those of the target behind its key, {@code k BIGINT}
 * @param answer the target's rows, with those that change last at the end
 */
record Totals(String sources, int messages, String columns, String query, Supplier<Stream<List<?>>> answer) {
    String columnNames() {
        return columns.replaceAll(" (BIGINT|VARCHAR\\(\\d+\\))", "");
    }

    static String topic(Stage stage, String name, String topic, String columns, String format) {
        return """
                CREATE TABLE %s (%s) WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s',
                  'format' = '%s', 'scan.startup.mode' = 'earliest-offset');
                """.formatted(name, columns, stage.kafka().servers(), topic, format);
    }

    /** In parts, since each is held until the broker has all of it. */
    static void write(Stage stage, Stream<ProducerRecord<String, String>> messages) {
        Iterators.partition(messages.iterator(), 100_000)
                .forEachRemaining(part -> stage.kafka().write(part.stream()));
    }

    /** Either row may be null. */
    static String change(String before, String after) {
        return "{\"before\":" + before + ",\"after\":" + after + ",\"op\":\""
                + (before == null ? "c" : after == null ? "d" : "u") + "\"}";
    }
}
