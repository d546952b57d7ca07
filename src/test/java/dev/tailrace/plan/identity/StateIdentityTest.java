package dev.tailrace.plan.identity;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which edits of a script keep its state, and which state they keep. */
final class StateIdentityTest {
    private static final String TABLES = """
            CREATE TABLE orders (id BIGINT, region STRING, amount INT, paid TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED) WITH (
              'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'username' = 'u', 'password' = 'hunter22',
              'database-name' = 'shop', 'table-name' = 'orders');
            CREATE TABLE clicks (region STRING, seen TIMESTAMP_LTZ(3), seconds BIGINT, tags ARRAY<STRING>,
              WATERMARK FOR seen AS seen - INTERVAL '5' SECOND) WITH (
              'connector' = 'kafka', 'topic' = 'clicks', 'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'json');
            CREATE TABLE sums (k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH (
              'connector' = 'kafka', 'topic' = 'out', 'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'changelog-json');
            CREATE TABLE other WITH ('topic' = 'other') LIKE sums;
            """;
    private static final String SUM =
            "INSERT INTO sums SELECT region, SUM(amount) FROM orders WHERE id > 0 AND amount < 9 GROUP BY region;";
    private static final String JOIN =
            "INSERT INTO other SELECT o.region, COUNT(*) FROM orders AS o JOIN clicks AS c ON o.region = c.region GROUP BY o.region;";

    @TempDir
    Path directory;

    /** Q17: a shuffle, and a zone that the query does not use, are among them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            hunter22              | rotated
            127.0.0.1             | 127.0.0.2
            SELECT                | /* new */ select
            id > 0 AND amount < 9 | amount < 9 AND id > 0
            FROM orders WHERE     | FROM (SELECT amount, id, region FROM orders) AS sold WHERE
            sums                  | totals
            'topic' = 'out',      | 'topic' = 'out', 'sink.parallelism' = '3',
            INSERT INTO sums      | SET 'table.local-time-zone' = 'Asia/Tokyo'; INSERT INTO sums
            """)
    void theSameMeaningKeepsEveryOperatorsState(String before, String after) throws IOException {
        assertThat(identity((TABLES + SUM).replace(before, after)).required())
                .hasSize(4)
                .isEqualTo(identity(TABLES + SUM).required());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SUM(amount)    | MAX(amount)
            SUM(amount)    | SUM(DISTINCT amount)
            id > 0         | id > 1
            amount INT     | amount SMALLINT
            'shop'         | 'store'
            'out'          | 'elsewhere'
            changelog-json | debezium-json
            n BIGINT       | total BIGINT
            'orders')      | 'orders', 'scan.read-changelog-as-append-only.enabled' = 'true')
            """)
    void anotherQueryOrOtherDataIsAnotherResult(String before, String after) throws IOException {
        assertDiffer(TABLES + SUM, before, after);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT a.region, a.id FROM orders a LEFT JOIN orders b ON a.id = b.amount                                            | LEFT       | INNER
            SELECT a.region, a.id FROM orders a JOIN orders b ON a.id = b.amount                                                 | a.region   | b.region
            SELECT region, id FROM orders o WHERE EXISTS (SELECT 1 FROM clicks c WHERE c.seconds = o.id)                         | o.id       | o.amount
            SELECT region, id FROM orders WHERE id IN (1, 2, 3)                                                                  | 3          | 4
            SELECT region, id FROM orders WHERE amount * 1.25 > 3                                                                | 1.25       | 12.5
            SELECT region, id FROM orders UNION ALL SELECT region, seconds FROM clicks                                           | UNION ALL  | UNION
            SELECT region, id FROM orders ORDER BY amount LIMIT 3                                                                | 3          | 4
            SELECT region, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY region ORDER BY id) AS r FROM orders) WHERE r = 1  | BY id      | BY id DESC
            SELECT tag, seconds FROM clicks CROSS JOIN UNNEST(tags) AS t (tag)                                                   | seconds    | seconds + 1
            SELECT region, COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(seen), INTERVAL '1' HOUR) GROUP BY region, window_start, window_end | '1' | '2'
            SELECT region, SUM(seconds) OVER (PARTITION BY region ORDER BY seen ROWS 2 PRECEDING) FROM clicks                    | 2          | 3
            SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY region ORDER BY seen MEASURES A.seconds AS n PATTERN (A B) DEFINE B AS B.seconds > 1) | (A B) | (A C B)
            """)
    void everyKindOfQueryIsToldFromItsNeighbourAndFromNothingElse(String query, String before, String after)
            throws IOException {
        String script = TABLES + "INSERT INTO sums " + query + ";";
        assertThat(identity(script)).isEqualTo(identity(script));
        assertThat(identity(TABLES + "INSERT INTO sums " + query.replace(before, after) + ";")
                        .fingerprint())
                .isNotEqualTo(identity(script).fingerprint());
    }

    /** Q17. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DATE_FORMAT(seen, 'yyyy-MM-dd') | clicks | INSERT    | SET 'table.local-time-zone' = 'Asia/Tokyo'; INSERT
            FROM_UNIXTIME(seconds)          | clicks | INSERT    | SET 'table.local-time-zone' = 'Asia/Tokyo'; INSERT
            CAST(paid AS STRING)            | orders | INSERT    | SET 'table.local-time-zone' = 'Asia/Tokyo'; INSERT
            CAST(paid AS STRING)            | orders | 'orders') | 'orders', 'server-time-zone' = 'Asia/Tokyo')
            """)
    void anotherTimeZoneIsAnotherQuery(String day, String table, String before, String after) throws IOException {
        String script =
                TABLES + "INSERT INTO sums SELECT %1$s, COUNT(*) FROM %2$s GROUP BY %1$s;".formatted(day, table);
        assertDiffer(script, before, after);
        assertThat(identity(script.replace(before, after.replace("Asia/Tokyo", "Etc/UTC"))))
                .extracting(StateIdentity::fingerprint)
                .isEqualTo(identity(script).fingerprint());
    }

    @Test
    void aResultKeepsItsIdsBesideOthersThatComeChangeOrMove() throws IOException {
        Set<String> alone = identity(TABLES + SUM).required();
        assertThat(identity(TABLES + SUM + JOIN).required())
                .containsAll(alone)
                .isEqualTo(identity(TABLES + JOIN + SUM).required());
        assertThat(identity(TABLES + JOIN.replace("COUNT(*)", "MAX(seconds)") + SUM)
                        .required())
                .containsAll(alone);
    }

    @Test
    void aTimeToLiveIsNoPartOfAnyId() throws IOException {
        assertThat(identity("SET table.exec.state.ttl = 1d;" + TABLES + SUM).required())
                .isEqualTo(identity(TABLES + SUM).required());
    }

    @Test
    void theCaptureKeepsItsIdWhenTheQueryChanges() throws IOException {
        assertThat(Sets.intersection(
                        identity(TABLES + SUM).required(),
                        identity(TABLES + JOIN).required()))
                .singleElement(InstanceOfAssertFactories.STRING)
                .startsWith("capture-");
    }

    /** Checkpoints hold these, so a change here orphans users' state. */
    @Test
    void idsStayWhatTheyWere() throws IOException {
        assertThat(identity(TABLES + SUM + JOIN).required())
                .containsExactly(
                        "capture-89227c258dc14f7e-reader-0",
                        "operator-09597174ac1ef008-state-0",
                        "operator-3119e02c481978c8-state-0",
                        "operator-55c9231d3a07875a-state-0",
                        "operator-726a39d1c1a9a939-state-0",
                        "operator-99d8c18592827388-state-0",
                        "result-241239db4c4d104c-f6230bb7fc27cc99-83edfa3fffe7ed46-output-0",
                        "result-d45115ba867309bf-f6230bb7fc27cc99-453d5ebfd7c3c05d-output-0",
                        "source-2849c95b1378caff-reader-0");
    }

    private void assertDiffer(String script, String before, String after) throws IOException {
        assertThat(identity(script.replace(before, after)).fingerprint())
                .isNotEqualTo(identity(script).fingerprint());
    }

    private StateIdentity identity(String script) throws IOException {
        return Definition.load(
                        new Environment(Map.of()), Optional.of(Files.writeString(directory.resolve("s.sql"), script)))
                .plan()
                .identity();
    }
}
