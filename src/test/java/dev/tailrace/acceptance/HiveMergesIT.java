package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HiveScripts.EVENTS;
import static dev.tailrace.acceptance.HiveScripts.HIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.peers.DuckDb;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code INSERT OVERWRITE} of Hive tables: beside a stream, killed, refused, and two at once. */
final class HiveMergesIT {
    private static final String WRITES = """
            SET @sku = CONCAT('sku', FLOOR(RAND() * 200));
            INSERT INTO stock VALUES (@sku, 1) ON DUPLICATE KEY UPDATE on_hand = on_hand + 1;
            DELETE FROM stock WHERE sku = CONCAT(@sku, 0);
            UPDATE IGNORE stock SET sku = CONCAT(@sku, 2) WHERE sku = CONCAT(@sku, 1)""";

    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException {
        lake = new Lake(servers);
    }

    /** O6. */
    @Test
    @Tag("long")
    void theLogHoldsEachChangeOnceThroughKillsAndMerges() throws Exception {
        String address = SharedServers.metastore();
        servers.sql("CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, on_hand INT)");
        ServiceProcess stream = lake.process()
                .with("TAILRACE_HIVE_METASTORE", address)
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "200ms")
                .example("hive.sql")
                .start()
                .await("STREAMING");
        ServiceProcess merge =
                lake.process().with("TAILRACE_HIVE_METASTORE", address).example("hive-merge.sql");
        Random random = new Random();
        try (Repeater writes = new Repeater(servers, WRITES)) {
            for (int round = 0; round < 3; round++) {
                merge.sql();
                Await.sleep(Duration.ofMillis(random.nextInt(500)));
                stream.process().kill();
                // It also replaces the files that the killed job's checkpoint still counts as its own.
                if (round == 1) {
                    merge.sql();
                }
                stream.start().await("STREAMING");
            }
            assertThat(writes.runs()).isGreaterThan(500);
        }
        servers.sql("INSERT INTO stock VALUES ('last', 0)");
        Path table = lake.resolve("stock_log");
        Await.until(
                "the last change is there",
                RealServers.PATIENCE,
                () -> !DuckDb.rows(table, "SELECT 1 FROM t WHERE sku = 'last'").isEmpty());
        stream.pause();

        assertThat(RealServers.values(merge.sql()))
                .isEqualTo(servers.mysql.rows(
                        "SELECT * FROM " + servers.topic("stock") + " ORDER BY CAST(sku AS BINARY)"));
        assertThat(DuckDb.rows(table, "SELECT sku || ' ' || kafka_offset FROM t").stream()
                        .map(row -> row.get(0))
                        .sorted())
                .isEqualTo(servers.messages("stock", 1).stream()
                        .map(message -> Fold.parse(message.key()).path("sku").asText() + " " + message.offset())
                        .sorted()
                        .toList());
        try (Metastore metastore = new Metastore(address)) {
            List<Partition> partitions =
                    metastore.partitions(metastore.table("default", "stock_log").orElseThrow());
            assertThat(DuckDb.dataFiles(table)).hasSameSizeAs(partitions);
            assertThat(partitions).isNotEmpty().allSatisfy(partition -> {
                Path directory = table.resolve("day=" + partition.getValues().get(0));
                assertThat(partition.getSd().getLocation()).isEqualTo("file:" + directory);
                assertThat(directory.resolve("_SUCCESS")).exists();
            });
        }
        assertThat(RealServers.values(servers.processes()
                        .service()
                        .with("TAILRACE_HIVE_METASTORE", address)
                        .script("count.sql", "SELECT COUNT(*) FROM stock_log WHERE sku = 'last';")
                        .sql()))
                .containsExactly(List.of("1"));
        Child elsewhere = servers.processes()
                .service()
                .with("TAILRACE_HIVE_METASTORE", address)
                .example("hive.sql")
                .command("check");
        assertThat(elsewhere.exitCode()).isEqualTo(1);
        assertThat(elsewhere.output()).contains("add LOCATION 'file:" + table + "'");
    }

    @Test
    void aMergeThatIsKilledHalfwayIsFinishedByTheNextReader() throws Exception {
        lake.sql(EVENTS + "INSERT INTO events VALUES (1, 'a');");
        Path table = lake.resolve("events");
        Path seed = DuckDb.dataFiles(table).get(0);
        for (int copy = 1; copy < 1000; copy++) {
            Files.copy(
                    seed,
                    Files.createDirectories(table.resolve("dt=" + copy % 200)).resolve("part-" + copy));
        }
        Child merge = lake.process()
                .script("merge.sql", EVENTS + "INSERT OVERWRITE TABLE events PARTITION (dt) SELECT * FROM events;")
                .command("sql");
        Path manifest = table.resolve(".tailrace/rewrite/manifest");
        while (merge.handle().isAlive() && !Files.exists(manifest)) {
            Await.sleep(Duration.ofMillis(1));
        }
        merge.kill();
        assertThat(manifest).as(merge.output()).exists();

        assertThat(RealServers.values(lake.sql(EVENTS + "SELECT COUNT(*) FROM events;")))
                .containsExactly(List.of("1000"));
        assertThat(DuckDb.dataFiles(table)).hasSize(201);
        assertThat(DuckDb.rows(table, "SELECT COUNT(*) FROM t")).containsExactly(List.of("1000"));
    }

    @Test
    void aMergeKeepsWhatItDoesNotUnderstand() throws Exception {
        String table = HIVE
                + "CREATE TABLE sales (n INT, price DECIMAL(9, 2), parts ARRAY<STRUCT<cost:DECIMAL(7, 3), sku:STRING>>) PARTITIONED BY (month INT) STORED AS parquet;\n";
        String merge = "INSERT OVERWRITE sales SELECT * FROM sales;";
        lake.sql(table + "INSERT INTO sales (n, price, `month`) VALUES (1, 2.50, 1);");
        Files.move(lake.resolve("sales/month=1"), lake.resolve("sales/month=01"));
        for (String wrong : List.of(
                table.replace("price", "prize"),
                table.replace("9, 2", "9, 1"),
                table.replace("n INT", "n TINYINT"),
                table.replace("7, 3", "7, 2"),
                table.replace(", sku:STRING", ""))) {
            Service.Outcome refused =
                    lake.service().script("merge.sql", wrong + merge).batch();
            assertThat(refused.exitCode()).isEqualTo(1);
            assertThat(refused.output()).contains("has the column", "TABLE_MISMATCH");
        }
        assertThat(lake.sql(table + merge + "SELECT * FROM sales;"))
                .containsExactly("{\"n\":1,\"price\":2.50,\"parts\":null,\"month\":1}");
    }

    @Test
    void mergesThatOverlapTakeTurns() throws Exception {
        lake.sql(EVENTS + "INSERT INTO events VALUES (1, 'a'), (2, 'b');");
        String merges = EVENTS + "INSERT OVERWRITE events SELECT * FROM events;".repeat(6);
        Child other = lake.process().script("merge.sql", merges).command("sql");
        lake.process().script("merge.sql", merges).sql();
        assertThat(other.exitCode()).as(other.output()).isZero();
        assertThat(DuckDb.rows(lake.resolve("events"), "SELECT n FROM t ORDER BY n"))
                .containsExactly(List.of("1"), List.of("2"));
    }
}
