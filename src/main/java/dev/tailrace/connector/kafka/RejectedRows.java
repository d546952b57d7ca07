package dev.tailrace.connector.kafka;

import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Sends rows that a pipeline cannot use to its rejected topic, as JSON. */
public final class RejectedRows implements AutoCloseable {
    private final String topic;
    private final boolean hasKafka;
    private final RejectedRecords records;
    private final MessageWriter json;

    /** The client properties are empty if the job has no Kafka. */
    public RejectedRows(String pipeline, Map<String, String> kafka, RowType type, MetricGroup metrics) {
        this.topic = RejectedRecords.topicFor(pipeline);
        this.hasKafka = !kafka.isEmpty();
        this.records = new RejectedRecords(kafka, metrics);
        this.json = new MessageWriter(
                type,
                IntStream.range(0, type.getFieldCount())
                        .filter(column -> fitsJson(type, column))
                        .toArray(),
                JsonOptions.DEFAULT);
    }

    private static boolean fitsJson(RowType type, int column) {
        try {
            MessageWriter unused = new MessageWriter(type, new int[] {column}, JsonOptions.DEFAULT);
            return true;
        } catch (ValidationException e) {
            return false;
        }
    }

    public boolean hasKafka() {
        return hasKafka;
    }

    public void send(RowData row, Map<String, String> notes) {
        try {
            records.send(topic, null, json.plain(row), List.of(), notes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void flush() {
        records.flush();
    }

    @Override
    public void close() {
        records.close();
    }
}
