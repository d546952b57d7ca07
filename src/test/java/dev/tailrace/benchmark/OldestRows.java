package dev.tailrace.benchmark;

import dev.tailrace.testbed.Await;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The processor time that it takes to delete the oldest rows under MIN, each of which is the minimum when it goes. */
final class OldestRows {
    private static final int ROWS = 300_000;
    private static final int DELETED = 10_000;

    private OldestRows() {}

    static Map<String, Double> measure(Stage stage) throws IOException, SQLException {
        String topic = stage.newTopic();
        IntFunction<String> row = id -> "{\"id\":" + id + "}";
        AtomicInteger oldest = new AtomicInteger();
        Totals.write(
                stage,
                IntStream.range(0, ROWS)
                        .mapToObj(
                                id -> new ProducerRecord<>(topic, row.apply(id), Totals.change(null, row.apply(id)))));
        TotalsRun run = new TotalsRun(
                stage,
                new Totals(
                        Totals.topic(stage, "t", topic, "id BIGINT, PRIMARY KEY (id) NOT ENFORCED", "debezium-json"),
                        ROWS,
                        "oldest BIGINT",
                        "SELECT 1, MIN(id) FROM t",
                        () -> Stream.of(List.of(1, oldest.get()))),
                Results.OURS);
        Measurement unused = run.untilRight();
        // The compiler is still busy with the start.
        Await.sleep(Duration.ofSeconds(5));
        double before = run.cpuSeconds();
        double unusedSeconds = run.secondsAfter(() -> {
            oldest.set(DELETED);
            return IntStream.range(0, DELETED)
                    .mapToObj(id -> new ProducerRecord<>(topic, row.apply(id), Totals.change(row.apply(id), null)));
        });
        double spent = run.cpuSeconds() - before;
        run.end();
        return Map.of("oldest rows deleted, CPU s", spent);
    }
}
