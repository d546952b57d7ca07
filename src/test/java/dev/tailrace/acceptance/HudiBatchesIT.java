package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HudiScripts.hudi;
import static dev.tailrace.acceptance.HudiScripts.writeAllTypes;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hudi tables in {@code tailrace sql}. */
final class HudiBatchesIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException {
        lake = new Lake(servers);
    }

    @Test
    void amongInsertsThePrecombineFieldDecides() throws Exception {
        String columns = "id INT PRIMARY KEY NOT ENFORCED, version INT, word STRING";
        String precombine = "'write.precombine.field' = 'version'";
        String inserts = """
            INSERT INTO lake VALUES (1, 5, 'first'), (1, 4, 'late'), (2, 5, 'first'), (3, 5, 'first');
            INSERT INTO lake VALUES (1, 3, 'late'), (2, 6, 'newer'), (3, 5, 'tie');
            SELECT word FROM (SELECT * FROM lake ORDER BY id LIMIT 9);
            """;
        assertThat(RealServers.values(lake.sql(inBothTypes(columns, inserts, precombine))))
                .map(Iterables::getOnlyElement)
                .containsExactly("first", "newer", "tie", "first", "newer", "tie");

        Service.Outcome changelog = lake.service()
                .script(
                        "job.sql",
                        Scripts.upsertTopic("t", columns)
                                + inBothTypes(columns, "INSERT INTO lake SELECT * FROM t;", precombine))
                .check();
        assertThat(changelog.exitCode()).isEqualTo(1);
        assertThat(changelog.output())
                .contains(
                        "COPY_ON_WRITE has the precombine field version",
                        "MERGE_ON_READ has the precombine field version");
    }

    /** Hudi spills with Kryo, of which Flink brings another version. */
    @Test
    void aMergeLargerThanItsMemorySpillsToDisk() throws Exception {
        String script = inBothTypes(
                "id INT PRIMARY KEY NOT ENFORCED, n INT, filler STRING",
                """
                INSERT INTO lake SELECT id, 1, REPEAT('x', 300) FROM numbers;
                INSERT INTO lake SELECT id, 2, REPEAT('y', 300) FROM numbers;
                SELECT COUNT(*), SUM(n) FROM lake;
                """,
                "'compaction.max_memory' = '1'",
                "'compaction.delta_commits' = '1'",
                "'hoodie.bucket.index.num.buckets' = '1'");
        assertThat(RealServers.values(lake.sql(numbers(20_000) + script)))
                .containsExactly(List.of("20000", "40000"), List.of("20000", "40000"));
    }

    @Test
    void aLaterProcessWestOfGreenwichWritesLaterCommits() throws Exception {
        String table = hudi("id INT PRIMARY KEY NOT ENFORCED, word STRING", "", "COPY_ON_WRITE");
        lake.sql(table + "INSERT INTO lake VALUES (1, 'first');");

        assertThat(lake.process()
                        .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS + " -Duser.timezone=America/New_York")
                        .script("batch.sql", table + "INSERT INTO lake VALUES (1, 'second'); SELECT word FROM lake;")
                        .sql())
                .containsExactly("{\"word\":\"second\"}");
    }

    @Test
    void everyTypeComesBack() throws Exception {
        assertThat(lake.sql(writeAllTypes() + "SELECT * FROM lake ORDER BY id;"))
                .containsExactly(
                        "{\"id\":1,\"name\":\"a,b:ø\",\"big\":9007199254740993,\"price\":-300.00,\"fine\":\"2025-03-30 02:30:00.000001\",\"born\":\"2026-01-31\",\"yes\":true,\"share\":0.1,\"bits\":\"AP8=\",\"tags\":[\"a\",null],\"counts\":{\"k\":1},\"place\":{\"x\":7}}",
                        "{\"id\":2,\"name\":\"\",\"big\":null,\"price\":null,\"fine\":null,\"born\":null,\"yes\":null,\"share\":null,\"bits\":null,\"tags\":null,\"counts\":null,\"place\":null}");
    }

    /** The statements for a table of each type, which is named after it. That saves starting a second process. */
    private static String inBothTypes(String columns, String statements, String... options) {
        return Stream.of("COPY_ON_WRITE", "MERGE_ON_READ")
                .map(type -> (hudi(columns, "", type, options) + statements).replaceAll("lake|tickets", type))
                .collect(joining());
    }

    private static String numbers(int count) {
        return "CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d', 'number-of-rows' = '%1$d');"
                .formatted(count);
    }
}
