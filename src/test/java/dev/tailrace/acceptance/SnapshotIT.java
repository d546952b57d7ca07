package dev.tailrace.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.util.concurrent.Futures;
import dev.tailrace.acceptance.RandomColumns.Drawn;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.snapshot.ChunkAssigner;
import dev.tailrace.connector.mysql.snapshot.ChunkReader;
import dev.tailrace.connector.mysql.snapshot.KeyOrder;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.connector.mysql.value.Labels;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the key, and whatever is written meanwhile, each change is delivered once. */
final class SnapshotIT {
    private static final long SEED = Long.getLong("seed", System.nanoTime());
    private static final int ROWS = 1500;

    @RegisterExtension
    final RealServers servers = new RealServers();

    private final Random random = new Random(SEED);
    private final Map<String, Drawn> keys = new LinkedHashMap<>();
    private final Map<String, Drawn> values = new LinkedHashMap<>();

    /** R1, R2 and R3, and then every other type that a key can have, in random company. */
    static Stream<Arguments> tables() {
        Random random = new Random(SEED);
        List<Drawn> narrow = new ArrayList<>(RandomColumns.NARROW_KEYS);
        List<Drawn> wide = new ArrayList<>(RandomColumns.WIDE_KEYS);
        Collections.shuffle(narrow, random);
        Collections.shuffle(wide, random);
        return Stream.concat(
                Stream.of(
                        arguments(List.of(RandomColumns.MIXED_CASE), 1, true),
                        arguments(List.of(RandomColumns.DATE), 3, true),
                        arguments(List.of(RandomColumns.ONE_TENANT, RandomColumns.UUID), 2, false)),
                IntStream.range(0, wide.size())
                        .mapToObj(index -> arguments(
                                index < narrow.size()
                                        ? List.of(narrow.get(index), wide.get(index))
                                        : List.of(wide.get(index)),
                                1 + index % 2,
                                false)));
    }

    @ParameterizedTest
    @MethodSource("tables")
    void theFoldedTopicEqualsTheTable(List<Drawn> key, int readers, boolean killed) throws Exception {
        create(key);
        run(readers, killed);
    }

    /** A transaction is in the binlog for a while before anyone can see it. Here that while is long. */
    @Test
    void commitsThatAreLoggedButNotYetVisibleAreNotLost() throws Exception {
        servers.ownMySql(Optional.of("8.0"));
        create(List.of(RandomColumns.BIGINT));
        servers.sql("SET GLOBAL sync_binlog = 1, binlog_group_commit_sync_delay = 30000");
        run(2, false);
    }

    @Test
    void theSameHoldsWithGtidsOnMySql9() throws Exception {
        servers.ownMySql(Optional.of("9"), "--gtid-mode=ON", "--enforce-gtid-consistency=ON");
        values.put("embedding", new Drawn("VECTOR(2)", draw -> "STRING_TO_VECTOR('[" + draw.nextInt(9) + ", 0.5]')"));
        create(List.of(RandomColumns.MIXED_CASE));
        servers.sql("SET GLOBAL sync_binlog = 1, binlog_group_commit_sync_delay = 5000");
        run(2, true);
    }

    /** The sink blocks before the first page, between two, and in one that is larger than the buffers on its way. */
    @ParameterizedTest
    @ValueSource(strings = {"REQUIRED", "DISABLED"})
    void aReaderThatIsHeldUpLetsDdlPassAndLosesNoRow(String tls) throws Exception {
        int rows = 2000;
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, filler TEXT)",
                Scripts.numbered("INSERT INTO t SELECT n, REPEAT('x', 10000) FROM numbers", rows));
        BitSet columns = BitSet.valueOf(new long[] {0b11});
        List<Object> ids = new ArrayList<>();
        try (DirectReads direct = new DirectReads(servers, servers.mysql.port(), Map.of("sslMode", tls));
                Session view = new Session(direct.server);
                ChunkAssigner chunks = new ChunkAssigner(
                        new ChunkAssigner.Task(direct.server, direct.table, rows, 1, true),
                        null,
                        new UnregisteredMetricsGroup())) {
            chunks.open();
            MySqlSnapshotSplit whole = chunks.getNext().orElseThrow().asSnapshotSplit();
            Function<MySqlSnapshotSplit, ChunkReader> open =
                    chunk -> ChunkReader.open(view, direct.binlog, chunk, schema -> schema)
                            .orElseThrow();
            Function<ChunkReader, ChunkReader> goOn = ended -> {
                chunks.onFinishedSplits(
                        Map.of(ended.asSplit().splitId(), ended.asSplit().getHighWatermark()));
                return open.apply(chunks.getNext().orElseThrow().asSnapshotSplit());
            };

            ChunkReader reader = open.apply(whole);
            alter();
            assertThat(reader.readPage(10, columns, row -> ids.add(row[0]))).isTrue();
            assertThat(reader.hasReadAPage()).isFalse();

            reader = open.apply(whole);
            reader.readPage(10, columns, row -> ids.add(row[0]));
            alter();
            assertThat(reader.readPage(10, columns, row -> ids.add(row[0]))).isTrue();

            reader = goOn.apply(reader);
            assertThat(reader.readPage(rows, columns, row -> {
                        ids.add(row[0]);
                        if (ids.size() == 20) {
                            alter();
                        }
                    }))
                    .isTrue();
            assertThat(ids).hasSizeLessThan(rows);

            while (!ids.contains((long) rows)) {
                reader = goOn.apply(reader);
                while (!reader.readPage(100, columns, row -> ids.add(row[0]))) {}
            }
        }
        assertThat(ids).isEqualTo(LongStream.rangeClosed(1, rows).boxed().toList());
    }

    @Test
    void aQueryThatTimesOutSaysWhatItWasFor() throws Exception {
        servers.sql("CREATE TABLE t (id TEXT, mood ENUM('why?'), PRIMARY KEY (id(5)))");
        try (DirectReads direct = new DirectReads(servers, servers.mysql.port(), Map.of("socketTimeout", "1500"));
                Connection blocker = servers.mysql.connect()) {
            Session session = direct.binlog.session();
            TableDefinition definition = TableDefinition.read(session, direct.table);
            TableSchema schema = definition.schema(direct.table);
            Queries.execute(blocker, "LOCK TABLES " + direct.table.quoted() + " WRITE");

            assertThatThrownBy(() -> KeyOrder.of(definition, schema).keyAfter(session, direct.table, List.of(), 1))
                    .hasMessageContainingAll("1500 ms", "prefix of a column", "jdbc.properties.socketTimeout");
            session.close();
            assertThatThrownBy(() -> new Conversions(ZoneOffset.UTC, new Labels(session, direct.table)::of)
                            .of(schema.columns().get(1), VarCharType.STRING_TYPE)
                            .apply(1L))
                    .hasMessageContainingAll("1500 ms", "column `mood`", "jdbc.properties.socketTimeout");
        }
    }

    private void alter() {
        assertThatNoException()
                .isThrownBy(() -> servers.sql("SET lock_wait_timeout = 15", "ALTER TABLE t COMMENT 'altered'"));
    }

    private void create(List<Drawn> key) throws SQLException {
        key.forEach(type -> keys.put("k" + keys.size(), type));
        RandomColumns.VALUES.stream()
                .filter(type -> random.nextBoolean())
                .forEach(type -> values.put("v" + values.size(), type));
        String ddl = "CREATE TABLE t (n INT, version INT DEFAULT 0, %s, INDEX (n), PRIMARY KEY (%s))"
                .formatted(
                        Stream.concat(keys.entrySet().stream(), values.entrySet().stream())
                                .map(column -> column.getKey() + " "
                                        + column.getValue().sql())
                                .collect(joining(", ")),
                        keys.keySet().stream()
                                .map(name -> name + (random.nextInt(3) == 0 ? " DESC" : ""))
                                .collect(joining(", ")));
        System.out.println("Repeat with -Dseed=" + SEED + ": " + ddl);
        servers.sql(
                ddl,
                "BEGIN;"
                        + IntStream.range(0, ROWS)
                                .mapToObj(n -> insert(n, random))
                                .collect(joining(";")) + ";COMMIT");
    }

    private void run(int readers, boolean killed) throws Exception {
        Service service = killed ? servers.processes().tableMode("t") : servers.tableMode("t");
        service.with("TAILRACE_MYSQL_OPTIONS_SCAN_INCREMENTAL_SNAPSHOT_CHUNK_SIZE", killed ? "2" : "4")
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "200ms")
                .with("TAILRACE_FLINK_OPTIONS_PARALLELISM_DEFAULT", String.valueOf(readers))
                .start();
        AtomicBoolean stop = new AtomicBoolean();
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> writers = random.longs(2)
                .<Future<?>>mapToObj(seed -> threads.submit(() -> write(new Random(seed), stop)))
                .toList();
        try {
            if (service instanceof ServiceProcess first) {
                first.await("SNAPSHOTTING");
                Await.until(
                        "a part is committed",
                        RealServers.PATIENCE,
                        () -> !servers.kafka.read(servers.topic("t")).isEmpty());
                first.process().kill();
                service = first.inProcess().start();
            }
            service.await("STREAMING");
        } finally {
            stop.set(true);
            threads.shutdown();
        }
        writers.forEach(Futures::getUnchecked);

        servers.awaitEqual("t");
        assertThat(service.pause().status().path("restarts").asInt())
                .as(service.log())
                .isZero();
        servers.awaitEqual("t");
        assertThat(servers.changes("t", 1)).map(change -> change.charAt(0)).contains('r', 'u');
    }

    private Void write(Random draw, AtomicBoolean stop) throws SQLException {
        try (Connection connection = servers.mysql.connect()) {
            Queries.execute(connection, "USE " + servers.database + "; SET transaction_isolation = 'READ-COMMITTED'");
            while (!stop.get()) {
                int n = draw.nextInt(ROWS);
                String where = " WHERE n = " + n;
                try {
                    Queries.execute(
                            connection,
                            switch (draw.nextInt(5)) {
                                case 0 -> insert(n, draw);
                                case 1 -> "DELETE FROM t" + where;
                                case 2 -> "UPDATE IGNORE t SET " + assignments(keys, draw) + where;
                                default ->
                                    "UPDATE IGNORE t SET version = version + 1, " + assignments(values, draw) + where;
                            });
                } catch (SQLTransactionRollbackException deadlock) {
                    // The two writers met.
                }
                Await.sleep(Duration.ofMillis(4));
            }
        }
        return null;
    }

    private String insert(int n, Random draw) {
        return "INSERT IGNORE INTO t SET n = %d, %s, %s"
                .formatted(n, assignments(keys, draw), assignments(values, draw));
    }

    private String assignments(Map<String, Drawn> columns, Random draw) {
        return columns.entrySet().stream()
                .map(column -> column.getKey() + " = "
                        + (values.containsKey(column.getKey()) && draw.nextInt(8) == 0
                                ? "NULL"
                                : column.getValue().literal().apply(draw)))
                .collect(joining(", "));
    }
}
