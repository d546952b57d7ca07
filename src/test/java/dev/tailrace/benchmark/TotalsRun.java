package dev.tailrace.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.collect.EvictingQueue;
import com.google.common.hash.Hashing;
import dev.tailrace.peers.Peers;
import dev.tailrace.testbed.Child;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Times a query from the launch until its MySQL table has the right answer. */
final class TotalsRun {
    static final String ON_THE_HEAP = "flink-heap";

    private static final int PROBES = 50;
    private static final String TUNED = """
            SET execution.checkpointing.interval=1s;
            SET execution.checkpointing.incremental=true;
            SET execution.checkpointing.dir=file://%s;
            SET parallelism.default=2;
            SET pipeline.object-reuse=true;
            SET table.exec.mini-batch.enabled=true;
            SET table.exec.mini-batch.allow-latency=1s;
            SET table.exec.mini-batch.size=5000;
            SET state.backend.type=%s;
            SET state.backend.rocksdb.use-bloom-filter=true;
            SET taskmanager.memory.managed.size=512m;
            """;
    private static final String INSERT = """
            CREATE TABLE totals (k BIGINT, %s, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'jdbc',
              'url' = 'jdbc:mysql://127.0.0.1:%d/bench?rewriteBatchedStatements=true', 'username' = 'root', 'password' = '',
              'table-name' = '%s', 'sink.buffer-flush.max-rows' = '5000');
            INSERT INTO totals %s;
            """;

    /** A few rows tell cheaply that the end is near. Only then is the whole table compared, by a checksum. */
    private record Answer(List<Object> probeKeys, long probeChecksum, long checksum) {
        static Answer of(Totals totals) {
            Queue<List<?>> last = EvictingQueue.create(PROBES);
            long checksum = totals.answer()
                    .get()
                    .peek(last::add)
                    .mapToLong(Answer::checksum)
                    .sum();
            return new Answer(
                    last.stream().<Object>map(row -> row.get(0)).toList(),
                    last.stream().mapToLong(Answer::checksum).sum(),
                    checksum);
        }

        private static long checksum(List<?> row) {
            return Hashing.crc32().hashString(Joiner.on('|').join(row), UTF_8).padToLong();
        }
    }

    private final Stage stage;
    private final Totals totals;
    private final String table;
    private final Child process;
    private final long launched;
    private final Answer answer;

    /** Launches the contender. */
    TotalsRun(Stage stage, Totals totals, String contender) throws IOException, SQLException {
        this.stage = stage;
        this.totals = totals;
        this.answer = Answer.of(totals);
        this.table = "totals_of_" + stage.newTopic();
        stage.mysql().execute("CREATE TABLE bench.%s (k BIGINT PRIMARY KEY, %s)".formatted(table, totals.columns()));
        String script = totals.sources()
                + INSERT.formatted(totals.columns(), stage.mysql().port(), table, totals.query());
        boolean onTheHeap = contender.equals(ON_THE_HEAP);
        this.launched = System.nanoTime();
        this.process = contender.equals(Results.OURS)
                ? stage.service().script("totals.sql", script).start().process()
                : Peers.stockFlink(
                        stage.scratch(),
                        TUNED.formatted(stage.scratch().directory("checkpoints"), onTheHeap ? "hashmap" : "rocksdb")
                                + script,
                        onTheHeap ? List.of("-Xmx8g", "-XX:+UseParallelGC") : Tuning.javaOptions(true));
    }

    Measurement untilRight() throws IOException {
        double seconds = secondsUntil(answer, launched);
        return new Measurement(
                totals.messages() / seconds, Double.NaN, cpuSeconds(), Measurement.peakMebibytes(process));
    }

    /** How long a further change takes to show. The clock starts once its answer is known and its messages are written. */
    double secondsAfter(Supplier<Stream<ProducerRecord<String, String>>> change) {
        List<ProducerRecord<String, String>> messages = change.get().toList();
        Answer changed = Answer.of(totals);
        stage.kafka().write(messages.stream());
        return secondsUntil(changed, System.nanoTime());
    }

    double cpuSeconds() {
        return Measurement.cpuSeconds(process);
    }

    void end() throws SQLException {
        process.terminate();
        stage.mysql().execute("DROP TABLE bench." + table);
    }

    private double secondsUntil(Answer right, long start) {
        AtomicLong asked = new AtomicLong();
        process.await("the totals are right", Duration.ofMinutes(30), () -> {
            asked.set(System.nanoTime());
            return checksum("k IN (" + Joiner.on(',').join(right.probeKeys()) + ")") == right.probeChecksum()
                    && checksum("TRUE") == right.checksum();
        });
        return (asked.get() - start) / 1e9;
    }

    private long checksum(String condition) throws SQLException {

        return Long.parseLong(stage.mysql()
                .rows("SELECT COALESCE(SUM(CRC32(CONCAT_WS('|', k, %s))), 0) FROM bench.%s WHERE %s"
                        .formatted(totals.columnNames(), table, condition))
                .get(0)
                .get(0));
    }
}
