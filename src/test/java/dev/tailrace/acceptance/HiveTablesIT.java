package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HiveScripts.EVENTS;
import static dev.tailrace.acceptance.HiveScripts.HIVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tailrace.peers.DuckDb;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Values, partitions and places of Hive tables. */
final class HiveTablesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException {
        lake = new Lake(servers);
    }

    @Test
    void aPartitionKeepsItsLettersInAnAsciiLocale() throws Exception {
        assertThat(lake.process()
                        .script(
                                "batch.sql",
                                EVENTS + "INSERT INTO events VALUES (1, 'Tromsø 東京'); SELECT dt FROM events;")
                        .sql())
                .containsExactly("{\"dt\":\"Tromsø 東京\"}");
    }

    @Test
    void valuesAndPartitionsReadTheSameEverywhere() throws Exception {
        String table = HIVE + """
            CREATE EXTERNAL TABLE IF NOT EXISTS things (
              Id BIGINT COMMENT "it's the key", value DECIMAL(12, 2), seen TIMESTAMP, raw BINARY, tags ARRAY<STRING>, place STRUCT<year:INT, name:STRING>)
            COMMENT 'things' PARTITIONED BY (day DATE, city STRING) STORED AS PARQUET;
            """;
        String inserts = """
            INSERT INTO things VALUES
              (1, 300.00, TIMESTAMP '2025-03-30 02:30:00.123456', X'00FF', ARRAY['a', 'ø'], ROW(7, 'x'), DATE '2026-01-31', '../a=b/c');
            INSERT INTO things (Id, city) VALUES (2, 'oslo');
            INSERT INTO things (Id, `day`, city) VALUES (3, DATE '2026-02-01', 'oslo');
            INSERT OVERWRITE things PARTITION (day = '2026-02-01', city = 'oslo') SELECT Id, `value`, seen, `raw`, tags, place FROM things WHERE Id > 9;
            """;

        assertThat(
                        lake.sql(
                                table + inserts
                                        + "SELECT * FROM things ORDER BY Id; SELECT Id FROM things WHERE `day` IS NULL; SELECT Id FROM things WHERE `day` > DATE '2026-01-01';"))
                .containsExactly(
                        "{\"Id\":1,\"value\":300.00,\"seen\":\"2025-03-30 02:30:00.123456\",\"raw\":\"AP8=\",\"tags\":[\"a\",\"ø\"],\"place\":{\"year\":7,\"name\":\"x\"},\"day\":\"2026-01-31\",\"city\":\"../a=b/c\"}",
                        "{\"Id\":2,\"value\":null,\"seen\":null,\"raw\":null,\"tags\":null,\"place\":null,\"day\":null,\"city\":\"oslo\"}",
                        "{\"Id\":2}",
                        "{\"Id\":1}");
        assertThat(
                        DuckDb.rows(
                                lake.resolve("things"),
                                "SELECT concat_ws('|', id, value, seen, hex(raw), tags, place.year, day, city) FROM t WHERE id = 1"))
                .containsExactly(List.of("1|300.00|2025-03-30 02:30:00.123456|00FF|[a, ø]|7|2026-01-31|../a=b/c"));

        Child printed = lake.process()
                .script("show.sql", table + "SELECT Id, `value`, city || CHR(10) AS city FROM things ORDER BY Id;")
                .command("sql");
        assertThat(printed.exitCode()).isZero();
        assertThat(printed.output()).isEqualTo("""
            +----+--------+------------+
            | Id | value  | city       |
            +----+--------+------------+
            | 1  | 300.00 | ../a=b/c\\n |
            | 2  | NULL   | oslo\\n     |
            +----+--------+------------+
            2 rows
            """);
    }

    @Test
    void aPartitionWaitsForItsWatermarkAndLostStateIsNoticed() throws Exception {
        String topic = servers.topic("ticks");
        servers.kafka.create(topic, 1);
        servers.kafka.write(
                topic, null, "{\"n\":1,\"ts\":\"2026-01-01 10:00:00\"}", "{\"n\":2,\"ts\":\"2026-01-02 10:00:00\"}");
        String script = Scripts.topic("ticks", "n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "json") + EVENTS
                + "INSERT INTO events SELECT n, DATE_FORMAT(ts, 'yyyy-MM-dd') FROM ticks;";
        ServiceProcess killed = lake.process().script("job.sql", script).start().await("STREAMING");
        Path table = lake.resolve("events");
        Await.until(
                "the first day is over",
                RealServers.PATIENCE,
                () -> Files.exists(table.resolve("dt=2026-01-01/_SUCCESS")));
        Service second = lake.service().script("job.sql", script);
        TargetOwnersIT.assertRefused(second.runToItsEnd(), "OUTPUT_OWNED", "another instance");
        killed.process().kill();
        assertThat(table.resolve("dt=2026-01-02/_SUCCESS")).doesNotExist();

        TargetOwnersIT.assertRefused(second.check(), "TARGET_AHEAD", "lost its state");
        servers.kafka.write(topic, null, "{\"n\":3,\"ts\":\"2026-01-03 10:00:00\"}");
        Service stream = killed.inProcess().start();
        Await.until(
                "the second day is over",
                RealServers.PATIENCE,
                () -> Files.exists(table.resolve("dt=2026-01-02/_SUCCESS")));
        stream.pause();
        assertThat(DuckDb.rows(table, "SELECT SUM(n), COUNT(*) FROM t")).containsExactly(List.of("6", "3"));

        MoreFiles.deleteRecursively(table, RecursiveDeleteOption.ALLOW_INSECURE);
        RealServers.assertStops(stream.resume(), "TARGET_BEHIND", "events");
    }

    @Test
    void bothKindsOfTableWorkOnHdfs() throws Exception {
        String root = SharedServers.hdfs() + "/" + servers.database;
        servers.kafka.create(servers.topic("ticks"), 1);
        servers.kafka.write(servers.topic("ticks"), null, "{\"n\":1}", "{\"n\":2}");
        String tables =
                "CREATE TABLE latest (k INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('connector' = 'hudi', 'table.type' = 'MERGE_ON_READ', 'path' = '"
                        + root + "/latest');" + EVENTS;
        Service stream = lake.service()
                .with("TAILRACE_WAREHOUSE", root + "/warehouse")
                .script(
                        "job.sql",
                        Scripts.topic("ticks", "n INT", "json") + tables
                                + "INSERT INTO events SELECT n, 'a' FROM ticks; INSERT INTO latest SELECT 0, n FROM ticks;")
                .start()
                .await("STREAMING");
        stream.pause().resume().await("STREAMING");
        servers.kafka.write(servers.topic("ticks"), null, "{\"n\":4}");
        Await.until(
                "all are read",
                RealServers.PATIENCE,
                () -> stream.status().at("/counts/sinks/latest").asInt() == 3);
        stream.pause();

        assertThat(lake.service()
                        .with("TAILRACE_WAREHOUSE", root + "/warehouse")
                        .script(
                                "read.sql",
                                tables + "INSERT OVERWRITE events SELECT * FROM events;".repeat(2)
                                        + "SELECT SUM(n) AS n FROM events; SELECT n FROM latest;")
                        .sql())
                .containsExactly("{\"n\":7}", "{\"n\":4}");
    }

    @Test
    void aPipelineWithNoLakeLoadsNoneOfItsLibraries() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)");
        Path log = servers.scratch.directory("log").resolve("classes.log");
        servers.processes()
                .tableMode("t")
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Xlog:class+init=info:file=" + log)
                .start()
                .await("STREAMING")
                .process()
                .terminate();
        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains("Initializing"))
                .hasSizeGreaterThan(5000)
                .filteredOn(line -> line.matches(".*'org/apache/(hadoop|hudi|parquet|avro|thrift)/.*"))
                .isEmpty();
    }
}
