package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HudiScripts.COLUMNS;
import static dev.tailrace.acceptance.HudiScripts.WRITES;
import static dev.tailrace.acceptance.HudiScripts.copyTickets;
import static dev.tailrace.acceptance.HudiScripts.createTickets;
import static dev.tailrace.acceptance.HudiScripts.hudi;
import static dev.tailrace.acceptance.HudiScripts.streaming;
import static dev.tailrace.acceptance.HudiScripts.writeAllTypes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.peers.Peers;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi tables stay equal to MySQL while their writers and readers are killed. */
final class HudiKillsIT {
    private static final String IN_MYSQL =
            "SELECT id, COALESCE(queue, 'null'), COALESCE(TIMESTAMPDIFF(SECOND, '2026-01-01', opened), 'null') FROM ${DB}.tickets ORDER BY id";
    private static final String IN_LAKE =
            "SELECT id, queue, TIMESTAMPDIFF(SECOND, TIMESTAMP '2026-01-01 00:00:00', opened) FROM lake";

    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException, SQLException {
        lake = new Lake(servers);
        createTickets(servers);
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"tickets", "tickets_topic"})
    void theExampleStaysEqualToItsTableThroughKills(String input) throws Exception {
        String address = SharedServers.metastore();
        ServiceProcess writer = lake.process()
                .example("hudi.sql")
                .with("LAKE_INPUT", input)
                .with("COMMITS_PER_COMPACTION", "1")
                .with("HIVE_SYNC", "true")
                .with("TAILRACE_HIVE_METASTORE", address);
        writeAndKill(writer, hudi(COLUMNS, "", "MERGE_ON_READ"), 25);

        try (Metastore metastore = new Metastore(address)) {
            assertThat(metastore
                            .table(servers.database, "tickets_rt")
                            .orElseThrow()
                            .getSd()
                            .getInputFormat())
                    .endsWith("HoodieParquetRealtimeInputFormat");
        }
        ServiceProcess byName = lake.process()
                .with("TAILRACE_HIVE_METASTORE", address)
                .script(
                        "read.sql",
                        Stream.of("rt", "ro")
                                .map(view -> IN_LAKE.replace("lake", "${DB}.tickets_" + view) + " ORDER BY id;")
                                .collect(joining()));
        assertThat(RealServers.values(byName.sql()))
                .isEqualTo(ImmutableList.copyOf(Iterables.concat(inMySql(), inMySql())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    @ResourceLock(SharedServers.METASTORE_LOCK)
    void rowsMoveBetweenPartitions(String type) throws Exception {
        String table = hudi(
                COLUMNS,
                "PARTITIONED BY (queue)",
                type,
                "'hoodie.bucket.index.num.buckets' = '2'",
                "'hive_sync.enable' = 'true'",
                "'hive_sync.db' = '${DB}'",
                "'hive_sync.metastore.uris' = '" + SharedServers.metastore() + "'");
        writeAndKill(lake.process().script("job.sql", copyTickets(table)), table, 8);

        try (Metastore metastore = new Metastore(SharedServers.metastore())) {
            assertThat(metastore.partitions(metastore
                            .table(servers.database, type.equals("COPY_ON_WRITE") ? "lake" : "lake_ro")
                            .orElseThrow()))
                    .map(partition -> partition.getValues().get(0))
                    .containsExactlyInAnyOrder("billing", "a/b", "returns", PartitionPaths.NULL_VALUE);
        }
    }

    /** Base files, log files and deletes, in both table types. */
    @Test
    @Tag("system-programs")
    void sparkReadsTheSameRows() throws Exception {
        lake.sql(writeAllTypes().replace("/tickets'", "/types'"));
        List<String> names = List.of("merged", "copied");
        String merged = hudi(COLUMNS, "", "MERGE_ON_READ", "'compaction.delta_commits' = '7'")
                .replace("/tickets'", "/merged'");
        String copied = hudi(COLUMNS, "PARTITIONED BY (queue)", "COPY_ON_WRITE")
                .replace("/tickets'", "/copied'")
                .replace("TABLE lake", "TABLE copied");
        ServiceProcess writer = lake.process()
                .script(
                        "job.sql",
                        Scripts.captured("tickets", COLUMNS) + merged + copied
                                + "INSERT INTO lake SELECT * FROM tickets; INSERT INTO copied SELECT * FROM tickets;");
        writeAndKill(writer, merged, 10);

        Child spark = Peers.spark(
                servers.scratch,
                Stream.concat(names.stream(), Stream.of("types"))
                        .map(lake::resolve)
                        .toList());
        assertThat(spark.exitCode()).as(spark.output()).isZero();
        for (String name : names) {
            assertThat(Files.readAllLines(lake.resolve(name + ".json")))
                    .map(Fold::parse)
                    .map(row -> List.of(
                            row.path("id").asText(),
                            row.path("queue").asText("null"),
                            row.has("opened")
                                    ? String.valueOf(Duration.between(
                                                    Instant.parse("2026-01-01T00:00:00Z"),
                                                    Instant.parse(
                                                            row.path("opened").asText()))
                                            .toSeconds())
                                    : "null"))
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(inMySql());
        }
        assertThat(Files.readString(lake.resolve("types.json")))
                .contains(
                        "\"id\":1,\"name\":\"a,b:ø\",\"big\":9007199254740993,\"price\":-300.00,\"fine\":\"2025-03-30T02:30:00.000Z\",\"born\":\"2026-01-31\",\"yes\":true,\"share\":0.1,\"bits\":\"AP8=\",\"tags\":[\"a\",null],\"counts\":{\"k\":1},\"place\":{\"x\":7}");
    }

    /** Kills the writer twice and a streaming reader once, and then finds the stream and the batch equal to MySQL. */
    private void writeAndKill(ServiceProcess firstWriter, String table, int leastCheckpoints) throws Exception {
        ServiceProcess firstReader = lake.process()
                .script("view.sql", streaming(table) + IN_LAKE + ";")
                .start();
        firstWriter.start().await("STREAMING");
        firstReader.await("STREAMING");
        Service writer = firstWriter.inProcess();
        Service reader = firstReader.inProcess();
        try (Repeater writes = new Repeater(servers, WRITES)) {
            killAndStart(firstWriter, firstWriter);
            killAndStart(firstReader, reader);
            killAndStart(firstWriter, writer);
            Await.until(
                    "enough is written",
                    RealServers.PATIENCE,
                    () -> writer.status().at("/lastCheckpoint/id").asLong() > leastCheckpoints && writes.runs() > 500);
        }
        List<List<String>> expected = inMySql();
        Awaitility.await().atMost(RealServers.PATIENCE).untilAsserted(() -> {
            JsonNode rows = reader.view("query1").path("rows");
            assertThat(RealServers.values(
                            Streams.stream(rows).map(JsonNode::toString).toList()))
                    .as(reader.log() + writer.log())
                    .containsExactlyInAnyOrderElementsOf(expected);
        });
        assertThat(reader.status().path("restarts").asInt()).as(reader.log()).isZero();
        reader.stop();
        assertThat(RealServers.values(lake.sql(table + IN_LAKE + " ORDER BY id;")))
                .isEqualTo(expected);
        assertThat(writer.pause().status().path("restarts").asInt())
                .as(writer.log())
                .isZero();
        assertThat((firstWriter.log() + writer.log()).lines()).allMatch(line -> line.contains(" INFO "));
    }

    private static void killAndStart(ServiceProcess victim, Service successor) throws IOException {
        Await.sleep(Duration.ofMillis(1500 + new Random().nextInt(1500)));
        victim.process().kill();
        successor.start().await("STREAMING");
    }

    private List<List<String>> inMySql() throws SQLException {
        return servers.mysql.rows(IN_MYSQL.replace("${DB}", servers.database));
    }
}
