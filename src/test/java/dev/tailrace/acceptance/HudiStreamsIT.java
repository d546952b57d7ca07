package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HudiScripts.COLUMNS;
import static dev.tailrace.acceptance.HudiScripts.WRITES;
import static dev.tailrace.acceptance.HudiScripts.copyTickets;
import static dev.tailrace.acceptance.HudiScripts.createTickets;
import static dev.tailrace.acceptance.HudiScripts.hudi;
import static dev.tailrace.acceptance.HudiScripts.streaming;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Streams into and out of Hudi tables. */
final class HudiStreamsIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException, SQLException {
        lake = new Lake(servers);
        createTickets(servers);
    }

    @Test
    void filesStayFewAndAReaderThatFallsBehindSaysSo() throws Exception {
        String table =
                hudi(COLUMNS, "", "MERGE_ON_READ", "'clean.retain_commits' = '3'", "'compaction.delta_commits' = '2'");
        Service writer = lake.service()
                .script("job.sql", "SET execution.checkpointing.interval=50ms;" + copyTickets(table))
                .start()
                .await("STREAMING");
        Service reader = lake.service()
                .script("view.sql", streaming(table) + "SELECT COUNT(*) AS n FROM lake;")
                .start()
                .await("STREAMING");
        servers.awaitView(reader, "query1", "{n:200}");
        reader.pause();
        try (Repeater writes = new Repeater(servers, WRITES)) {
            long from = writer.status().at("/lastCheckpoint/id").asLong();
            Await.until(
                    "there were many commits",
                    RealServers.PATIENCE,
                    () -> writer.status().at("/lastCheckpoint/id").asLong() > from + 100 && writes.runs() > 100);
        }
        assertThat(writer.pause().status().path("restarts").asInt())
                .as(writer.log())
                .isZero();

        assertThat(lake.resolve("tickets").toFile().list()).as("data files").hasSizeLessThan(120);
        assertThat(lake.resolve("tickets/.hoodie/timeline").toFile().list()).hasSizeLessThan(170);
        RealServers.assertStops(reader.resume(), "LAKE_GAP", "still to be read");
    }

    @Test
    void aStreamStartsAtACommitAndKeepsPartitionsApart() throws Exception {
        String table =
                hudi("id INT, city STRING, PRIMARY KEY (id) NOT ENFORCED", "PARTITIONED BY (city)", "MERGE_ON_READ");
        lake.sql(table + "INSERT INTO lake VALUES (1, 'early');");
        String now = DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS").format(LocalDateTime.now(ZoneOffset.UTC));
        lake.sql(table + "INSERT INTO lake VALUES (2, 'oslo'), (2, 'bergen');");
        String view = streaming(table).replace("WITH (", "WITH ('read.start-commit' = '" + now + "', ")
                + "SELECT * FROM lake;";

        RealServers.assertStops(lake.service().script("view.sql", view).start(), "TABLE_MISMATCH", "tells the rows");
        servers.awaitView(
                lake.service()
                        .script("view.sql", view.replace("KEY (id)", "KEY (id, city)"))
                        .start()
                        .await("STREAMING"),
                "lake",
                "{id:2,city:oslo}",
                "{id:2,city:bergen}");
    }

    @Test
    void aRowThatGoesBetweenEmptyAndNullStays() throws Exception {
        String table = hudi(COLUMNS, "PARTITIONED BY (queue)", "MERGE_ON_READ");
        Service writer =
                lake.service().script("job.sql", copyTickets(table)).start().await("STREAMING");
        servers.sql(
                "BEGIN",
                "UPDATE tickets SET queue = '' WHERE id = 1",
                "UPDATE tickets SET queue = NULL WHERE id = 1",
                "UPDATE tickets SET queue = '' WHERE id = 1",
                "COMMIT");
        Await.until(
                "it is read",
                RealServers.PATIENCE,
                () -> writer.status().at("/counts/source/u").asInt() == 3);
        writer.pause();
        assertThat(lake.sql(table + "SELECT queue FROM lake WHERE id = 1;")).containsExactly("{\"queue\":\"\"}");
    }

    @Test
    void theRateLimitHolds() throws Exception {
        Service writer = lake.service()
                .script("job.sql", copyTickets(hudi(COLUMNS, "", "MERGE_ON_READ", "'write.rate.limit' = '100'")))
                .start()
                .await("STREAMING");
        long started = System.nanoTime();
        servers.sql("UPDATE tickets SET queue = 'a'", "UPDATE tickets SET queue = 'b'");
        Await.until(
                "all are written",
                RealServers.PATIENCE,
                () -> writer.status().at("/counts/sinks/lake").asInt() == 600);
        assertThat(Duration.ofNanos(System.nanoTime() - started))
                .as("400 rows, less a second's burst")
                .isGreaterThan(Duration.ofMillis(2900));
    }
}
