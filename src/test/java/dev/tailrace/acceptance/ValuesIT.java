package dev.tailrace.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Service;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type's JSON, and what a script's declared types make of a value. */
final class ValuesIT {
    private static final Path FIXTURE = Checkout.ROOT.resolve("src/test/resources/fixtures/values.sql");

    @RegisterExtension
    final RealServers servers = new RealServers();

    /** In the snapshot, in the binlog, and in the binlog again with the columns learned from their DDL. */
    @ParameterizedTest
    @ValueSource(strings = {"8.0", "8.4", "9"})
    void everyTypeGivesItsJsonInEveryPhase(String version) throws Exception {
        servers.ownMySql(
                Optional.of(version),
                version.equals("8.4") ? "--default-time-zone=SYSTEM" : "--default-time-zone=+08:00");
        List<String> lines = Files.readAllLines(FIXTURE);
        List<String> columns = starting("ADD ", lines);
        List<String> expected =
                starting("-- \"", lines).stream().map(line -> line.substring(3)).toList();
        String alter = "ALTER TABLE t " + String.join(", ", columns);
        String inserts = "SET sql_mode = '', time_zone = '+00:00';"
                + starting("SET ", lines).stream()
                        .map(set -> "INSERT INTO t " + set)
                        .collect(joining(";"));
        servers.sql("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)", alter, inserts);
        Service service = servers.inOrder("t").start().await("STREAMING");
        servers.sql(inserts);
        service.await(
                "the binlog is read",
                () -> service.status().at("/counts/source/c").asInt() == expected.size());
        service.pause();
        servers.sql(
                "ALTER TABLE t "
                        + columns.stream()
                                .map(add -> add.replaceFirst("ADD (\\w+).*", "DROP $1"))
                                .collect(joining(", ")),
                alter,
                inserts);

        service.resume();

        // A repair follows, which gives the older rows their emptied columns.
        List<String> messages = servers.values("t", 3 * expected.size()).subList(0, 3 * expected.size());
        SoftAssertions.assertSoftly(softly -> IntStream.range(0, messages.size())
                .forEach(index -> softly.assertThat(messages.get(index))
                        .as("phase %d", index / expected.size())
                        .containsPattern(Pattern.quote(expected.get(index % expected.size())) + "[,}]")));
    }

    @Test
    void theDeclaredTypeDecides() throws Exception {
        String columns =
                "id INT, flag BOOLEAN, at_utc TIMESTAMP_LTZ(3), at_zone TIMESTAMP(3), tags ARRAY<STRING>, bits BINARY(2), clock TIME(3), big STRING, place STRING";
        String metadata =
                ", tbl STRING METADATA FROM 'table_name' VIRTUAL, db STRING METADATA FROM 'database_name' VIRTUAL, ts TIMESTAMP_LTZ(3) METADATA FROM 'op_ts' VIRTUAL, kind STRING METADATA FROM 'row_kind' VIRTUAL";
        String row =
                "2, FROM_UNIXTIME(86400.5), FROM_UNIXTIME(86400), 'a,c', 258, '01:02:03.004', 18446744073709551615, POINT(1, 2))";
        servers.sql(
                "CREATE TABLE t (ID INT PRIMARY KEY, flag TINYINT(1), at_utc TIMESTAMP(3), at_zone TIMESTAMP, tags SET('a', 'b', 'c'), bits BIT(16), clock TIME(3), big BIGINT UNSIGNED, place POINT)",
                "INSERT INTO t VALUES (1, " + row);
        servers.kafka.create(servers.topic("copy"), 1);
        servers.service()
                .script(
                        "copy.sql",
                        Scripts.captured(
                                        "t",
                                        columns + metadata,
                                        "'server-time-zone' = 'Asia/Shanghai'",
                                        "'scan.read-changelog-as-append-only.enabled' = 'true'")
                                + Scripts.topic("copy", columns + ", origin STRING", "json")
                                + "INSERT INTO copy SELECT id, flag, at_utc, at_zone, tags, bits, clock, big, place, CONCAT_WS(' ', db, tbl, kind, CAST(YEAR(ts) > 1970 AS STRING)) FROM t;")
                .start()
                .await("STREAMING");
        servers.sql("DELETE FROM t");

        String json = """
                {"id":1,"flag":true,"at_utc":"1970-01-02 00:00:00.5Z","at_zone":"1970-01-02 08:00:00","tags":["a","c"],"bits":"AQI=",\
                "clock":"01:02:03.004","big":"18446744073709551615","place":"{\\"type\\":\\"Point\\",\\"coordinates\\":[1,2],\\"srid\\":0}","origin":"%s t %s"}""";
        assertThat(servers.values("copy", 2))
                .containsExactly(
                        json.formatted(servers.database, "+I FALSE"), json.formatted(servers.database, "-D TRUE"));
    }

    /** V8. What came before the value is committed; nothing from it on is. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INT UNSIGNED    | INT             | 4000000000                                     | false
            DECIMAL(45, 10) | DECIMAL(38, 10) | 12345678901234567890123456789012345.0123456789 | true
            """)
    void aValueThatDoesNotFitStopsThePipeline(String stored, String declared, String value, boolean inSnapshot)
            throws Exception {
        String insert = "INSERT INTO t VALUES (1, 1), (2, " + value + "), (3, 1)";
        String columns = "id INT, amount " + declared;
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, amount " + stored + ")", inSnapshot ? insert : "DO 0");
        Service service = servers.service()
                .script(
                        "copy.sql",
                        Scripts.captured("t", columns) + Scripts.topic("copy", columns, "changelog-json")
                                + "INSERT INTO copy SELECT * FROM t;")
                .start();
        if (!inSnapshot) {
            service.await("STREAMING");
            servers.sql(insert);
        }

        RealServers.assertStops(service, "VALUE_DOES_NOT_FIT", "`amount`");
        assertThat(servers.kafka.read(servers.topic("copy"))).hasSize(inSnapshot ? 0 : 1);
    }

    /** V11 and R4. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ON  | a INT, b INT INVISIBLE DEFAULT 7, c INT AS (a + 1), INDEX ((a * 2)) | {my_row_id:1,a:1,b:7,c:2} | {"my_row_id":1}
            OFF | z INT UNIQUE, a INT NOT NULL UNIQUE                                  | {z:null,a:1}              | {"a":1}
            """)
    void findsHiddenColumnsAndAStandInKey(String generatedKey, String columns, String row, String key)
            throws Exception {
        servers.sql(
                "SET sql_generate_invisible_primary_key = " + generatedKey,
                "CREATE TABLE t (" + columns + ")",
                "INSERT INTO t (a) VALUES (1)");
        servers.inOrder("t").start().await("STREAMING");
        servers.sql("DELETE FROM t");

        assertThat(servers.changes("t", 2)).containsExactly("r " + row, "d " + row);
        assertThat(servers.messages("t", 2)).extracting(ConsumerRecord::key).containsOnly(key);
    }

    private static List<String> starting(String prefix, List<String> lines) {
        return lines.stream().filter(line -> line.startsWith(prefix)).toList();
    }
}
