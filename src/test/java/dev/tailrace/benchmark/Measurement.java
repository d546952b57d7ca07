package dev.tailrace.benchmark;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Futures;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** One run. The rate is from the first message until a read-committed consumer can see the last. */
record Measurement(double rowsPerSecond, double firstMessageSeconds, double cpuSeconds, double peakMebibytes) {
    private static final Duration QUIET = Duration.ofSeconds(2);
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Sample(long nanos, long committed, double cpuSeconds) {}

    /** Runs until the topic has the rows with ids 1 to {@code rows}, and fails unless it has each once and whole. */
    static Measurement ofStream(Stage stage, Table table, Contender.Run run, String topic, int rows)
            throws IOException {
        TopicPartition partition = new TopicPartition(topic, 0);
        List<Sample> samples = new ArrayList<>();
        long first = 0;
        try (Admin admin = stage.kafka().admin()) {
            long before = end(admin, partition, IsolationLevel.READ_UNCOMMITTED);
            long launched = System.nanoTime();
            Child process = run.start();
            Sample newest = new Sample(launched, before, 0);
            while (newest.committed() < before + rows || System.nanoTime() - newest.nanos() < QUIET.toNanos()) {
                checkState(
                        process.handle().isAlive()
                                && System.nanoTime() - newest.nanos()
                                        < Duration.ofMinutes(2).toNanos(),
                        "no progress:\n%s",
                        process.output());
                first = first == 0 && end(admin, partition, IsolationLevel.READ_UNCOMMITTED) > before
                        ? System.nanoTime()
                        : first;
                long committed = end(admin, partition, IsolationLevel.READ_COMMITTED);
                if (committed > newest.committed()) {
                    newest = new Sample(System.nanoTime(), committed, cpuSeconds(process));
                    samples.add(newest);
                }
                Await.sleep(Duration.ofMillis(40));
            }
            double peak = peakMebibytes(process);
            process.kill();
            long lastOffset = check(stage, table, topic, rows);
            stage.kafka().call(same -> same.deleteTopics(List.of(topic)).all());
            Sample done = samples.stream()
                    .filter(sample -> sample.committed() > lastOffset)
                    .findFirst()
                    .orElseThrow();
            return new Measurement(
                    rows * 1e9 / (done.nanos() - first), (first - launched) / 1e9, done.cpuSeconds(), peak);
        }
    }

    /** What a running contender spends while another table takes the rows, until it has seen a change behind them. */
    static Measurement ofQuietTable(Stage stage, Contender contender, String topic, int rows)
            throws IOException, SQLException {
        Table quiet = Table.orders("quiet").create(stage.mysql());
        Table busy = Table.orders("busy").create(stage.mysql());
        Child process = contender.fromSnapshot(stage, quiet, topic).start();
        process.await(
                "it has started",
                Duration.ofMinutes(2),
                () -> !stage.kafka().read(topic).isEmpty());
        Await.sleep(Duration.ofSeconds(10));
        double before = cpuSeconds(process);
        busy.fill(stage.mysql(), rows, true);
        stage.mysql().execute("INSERT INTO bench.quiet (id) VALUES (1)");
        process.await(
                "it has caught up",
                Duration.ofMinutes(10),
                () -> stage.kafka().read(topic).size() == 2);
        Measurement measurement =
                new Measurement(Double.NaN, Double.NaN, cpuSeconds(process) - before, peakMebibytes(process));
        process.kill();
        return measurement;
    }

    static Measurement median(List<Measurement> runs) {
        Function<ToDoubleFunction<Measurement>, Double> median = figure ->
                Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
        return new Measurement(
                median.apply(Measurement::rowsPerSecond),
                median.apply(Measurement::firstMessageSeconds),
                median.apply(Measurement::cpuSeconds),
                median.apply(Measurement::peakMebibytes));
    }

    /** Returns the last message's offset. */
    private static long check(Stage stage, Table table, String topic, int rows) throws IOException {
        BitSet seen = new BitSet();
        long last = 0;
        try (KafkaConsumer<String, String> reader = stage.kafka().reader(topic)) {
            TopicPartition partition = Iterables.getOnlyElement(reader.assignment());
            long end = reader.endOffsets(reader.assignment()).get(partition);
            while (reader.position(partition) < end) {
                for (ConsumerRecord<String, String> message : reader.poll(Duration.ofMillis(50))) {
                    if (message.value() == null) {
                        continue;
                    }
                    JsonNode row = JSON.readTree(message.value()).path("after");
                    if (row.isNull()) { // Stock Flink writes an update as a delete and an insert.
                        continue;
                    }
                    int id = row.path("id").asInt();
                    checkState(
                            !seen.get(id)
                                    && row.size() == table.columnCount()
                                    && (id == 0 || row.path("customer").asLong() == id * 7919L % 1_000_003),
                            "wrong or repeated: %s",
                            row);
                    seen.set(id);
                    last = message.offset();
                }
            }
        }
        checkState(seen.nextClearBit(1) == rows + 1, "row %s is missing", seen.nextClearBit(1));
        return last;
    }

    private static long end(Admin admin, TopicPartition partition, IsolationLevel isolation) {
        return Futures.getUnchecked(
                        admin.listOffsets(Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(isolation))
                                .partitionResult(partition))
                .offset();
    }

    static double cpuSeconds(Child process) {
        return process.handle().info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
    }

    static double peakMebibytes(Child process) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.handle().pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }
}
