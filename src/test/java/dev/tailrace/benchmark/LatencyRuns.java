package dev.tailrace.benchmark;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.common.math.Quantiles;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Background;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Milliseconds from sending a one-row transaction to MySQL until it can be seen, at 1,000 transactions a second. */
final class LatencyRuns {
    private static final Table LIVE = Table.orders("live");
    private static final int WARM_UP = 10_000;
    private static final int ROWS = WARM_UP + 10_000;

    private static final String TOTALS = """
            CREATE TABLE source (id BIGINT, quantity INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'mysql-cdc', 'hostname' = '${MYSQL_HOST}',
              'port' = '${MYSQL_PORT}', 'username' = '${MYSQL_USER}', 'password' = '${MYSQL_PASSWORD}', 'database-name' = 'bench', 'table-name' = 'live');
            CREATE TABLE topic WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '${KAFKA_SERVERS}', 'format' = 'changelog-json')
              LIKE source (EXCLUDING OPTIONS);
            CREATE TABLE seen (quantity INT, n BIGINT, PRIMARY KEY (quantity) NOT ENFORCED) WITH ('connector' = 'jdbc', 'table-name' = 'seen',
              'url' = 'jdbc:mysql://${MYSQL_HOST}:${MYSQL_PORT}/bench', 'username' = '${MYSQL_USER}', 'password' = '${MYSQL_PASSWORD}');
            INSERT INTO topic SELECT * FROM source;
            INSERT INTO seen SELECT quantity, COUNT(*) FROM topic GROUP BY quantity;""";

    private final Stage stage;

    LatencyRuns(Stage stage) {
        this.stage = stage;
    }

    Map<String, Double> toKafka(Contender contender, String topic) throws Exception {
        LIVE.create(stage.mysql());
        Child process = contender.fromSnapshot(stage, LIVE, topic).start();
        process.await(
                "it has started",
                Duration.ofMinutes(2),
                () -> !stage.kafka().read(topic).isEmpty());
        Future<long[]> any = Background.run(() -> arrivals(topic, "read_uncommitted"));
        Future<long[]> committed = Background.run(() -> arrivals(topic, "read_committed"));
        long[] sent = write();
        Map<String, Double> figures = ImmutableMap.of(
                "median ms", percentile(50, sent, any),
                "p99 ms", percentile(99, sent, any),
                "p99 ms, read committed", percentile(99, sent, committed));
        process.kill();
        return figures;
    }

    /** Through a topic and a GROUP BY, so through two checkpoints. */
    Map<String, Double> toTotal(String topic) throws Exception {
        LIVE.create(stage.mysql());
        stage.mysql().execute("DROP TABLE IF EXISTS bench.seen, bench.tailrace_outputs");
        ServiceProcess service = stage.service()
                .script("totals.sql", TOTALS.formatted(topic))
                .start()
                .await("STREAMING");
        Future<long[]> counted = Background.run(() -> {
            long[] arrived = new long[ROWS];
            for (int seen = 0; seen < ROWS; Await.sleep(Duration.ofMillis(20))) {
                int now = Integer.parseInt(stage.mysql()
                        .rows("SELECT COALESCE(MAX(n), 0) FROM bench.seen WHERE quantity = 1")
                        .get(0)
                        .get(0));
                Arrays.fill(arrived, seen, now, System.nanoTime());
                seen = now;
            }
            return arrived;
        });
        double late = percentile(99, write(), counted);
        service.process().kill();
        return Map.of("p99 ms, to a total", late);
    }

    private long[] write() throws SQLException {
        long[] sent = new long[ROWS];
        try (Connection connection = stage.mysql().connect();
                Statement statement = connection.createStatement()) {
            long start = System.nanoTime();
            for (int row = 0; row < ROWS; row++) {
                LockSupport.parkNanos(start + row * 1_000_000L - System.nanoTime());
                sent[row] = System.nanoTime();
                statement.execute("INSERT INTO bench.live (id, quantity, note, created) VALUES (" + (row + 1)
                        + ", 1, SHA2(id, 256), NOW(3))");
            }
        }
        return sent;
    }

    private long[] arrivals(String topic, String isolation) {
        long[] arrived = new long[ROWS];
        try (KafkaConsumer<String, String> reader = stage.kafka().reader(topic, isolation)) {
            for (int next = 0; next <= ROWS; ) {
                for (ConsumerRecord<String, String> message : reader.poll(Duration.ofSeconds(1))) {
                    checkState(message.key().equals("{\"id\":" + next + "}"), "%s is out of order", message.key());
                    arrived[Math.max(0, next++ - 1)] = System.nanoTime();
                }
            }
        }
        return arrived;
    }

    private static double percentile(int which, long[] sent, Future<long[]> arrivals) throws Exception {
        long[] arrived = arrivals.get(1, TimeUnit.MINUTES);
        return Quantiles.percentiles()
                .index(which)
                .compute(IntStream.range(WARM_UP, ROWS)
                        .mapToDouble(row -> (arrived[row] - sent[row]) / 1e6)
                        .toArray());
    }
}
