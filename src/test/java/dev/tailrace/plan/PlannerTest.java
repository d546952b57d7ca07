package dev.tailrace.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PlannerTest {
    private static final String TABLES = """
            CREATE TABLE orders (id BIGINT, region STRING, amount INT, PRIMARY KEY (id) NOT ENFORCED) WITH (
              'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'username' = 'u', 'password' = 'hunter22',
              'database-name' = 'shop', 'table-name' = 'orders');
            CREATE TABLE sums (k STRING, n BIGINT) WITH (
              'connector' = 'kafka', 'topic' = 'out', 'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'changelog-json');
            """;
    private static final String SUM = "INSERT INTO sums SELECT region, SUM(amount) FROM orders GROUP BY region;";

    @TempDir
    Path directory;

    private final Map<String, String> environment = new HashMap<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO sums SELECT region, id FORM orders;        | 6:41: syntax error: unexpected orders
            INSERT INTO sums~  SELECT regoin, id FROM orders;      | 7:10: Column 'regoin' not found
            INSERT INTO sums SELECT region, id FROM order_s;       | 6:41: Object 'order_s' not found
            INSERT INTO sum_s SELECT region, id FROM orders;       | 6:13: Cannot find table
            INSERT INTO sums SELECT region FROM orders;            | 6:1: Column types of query result and sink
            INSERT INTO sums SELECT region, id FROM                | 6:39: syntax error
            INSERT INTO orders SELECT * FROM orders;               | 2:17: 'mysql-cdc' only reads
            SET execution.checkpointing.interval=soon;             | 6:5: 'execution.checkpointing.interval' cannot be 'soon'
            SET execution.runtime-mode=BATCH;                      | 6:5: 'execution.runtime-mode' cannot be 'BATCH' here
            DELETE FROM sums;                                      | 6:1:
            DROP TABLE sums;                                       | 6:17: the script has no INSERT
            """)
    void pointsIntoTheUsersFile(String statement, String headline) {
        assertThat(refusal(TABLES + statement.replace('~', '\n')))
                .contains("s.sql:" + headline)
                .hasLineCount(4);
    }

    @Test
    void suggestsTheNearestColumnAndOption() {
        assertThat(refusal(TABLES + SUM.replace("(amount)", "(amuont)"))).contains("did you mean `amount`?");
        assertThat(refusal(TABLES.replace("'topic' = 'out',", "'topic' = 'out', 'sink.paralelism' = '1',") + SUM))
                .contains(
                        "s.sql:5:43: this connector has no option 'sink.paralelism'",
                        "the nearest is 'sink.parallelism'");
    }

    @Test
    void namesAllUnknownOptionsAndTodaysNamesForOldOnes() {
        assertThat(refusal(TABLES.replace("'topic' = 'out',", "'topic' = 'out', 'a' = '1', 'b' = '2',") + SUM))
                .contains("has no option 'a', and no 'b'");
        assertThat(
                        refusal(
                                "CREATE TABLE t (n INT) WITH ('connector.type' = 'kafka', 'connector.version' = 'universal', 'connector.topic' = 't', 'format.type' = 'json'); SELECT * FROM t;"))
                .contains(
                        "write 'topic' for 'connector.topic', write 'connector' for 'connector.type', remove 'connector.version', write 'format' for 'format.type'");
        assertThat(refusal(TABLES.replace("(k STRING, n BIGINT)", "") + "SELECT * FROM sums;"))
                .contains("declares no columns");
    }

    @Test
    void refusesTooManyInsertsBeforeItPlansAny() {
        assertThat(refusal(TABLES + "INSERT INTO nowhere SELECT nothing;".repeat(101)))
                .contains("has 101 INSERTs and SELECTs, and the limit is 100");
    }

    @Test
    void pointsOutAnAverageOfIntegers() throws IOException {
        String average = "SELECT CAST(a AS DOUBLE) FROM (SELECT AVG(%s) AS a FROM orders GROUP BY region);";

        assertThat(plan(TABLES + average.formatted("amount")).traps())
                .map(Problem::fix)
                .containsExactly("write AVG(CAST(a AS DOUBLE))");
        assertThat(plan(TABLES + average.formatted("amount * 1.0")).traps()).isEmpty();
    }

    @Test
    void findsAnErrorInsideASharedWith() {
        assertThat(
                        refusal(
                                TABLES
                                        + "BEGIN STATEMENT SET;\nWITH x AS (\n SELECT nope FROM orders)\nINSERT INTO sums SELECT 'a', 1 FROM x; END;"))
                .contains("s.sql:8:9: Column 'nope'");
    }

    @Test
    void refusesASecondCapturedTable() {
        String second = "CREATE TABLE refunds WITH ('table-name' = 'refunds') LIKE orders;\n";
        assertThat(refusal(TABLES + second + SUM + SUM.replace("orders", "refunds")))
                .contains(
                        "s.sql:6:14: `refunds` is a second mysql-cdc table beside `orders`",
                        "TAILRACE_TABLE=shop.refunds");
    }

    @Test
    void refusesUpdatesIntoAnAppendOnlyFormat() {
        assertThat(refusal(TABLES.replace("changelog-json", "json") + SUM))
                .contains("s.sql:6:1: Table sink 'sums' doesn't support", "changelog format");
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1:3306", "mysql://127.0.0.1", "127.0.0.1/shop?ssl=false", "u:hidden@127.0.0.1"})
    void aHostIsOnlyANameOrAnAddress(String host) {
        assertThat(refusal(TABLES.replace("'127.0.0.1'", "'" + host + "'") + SUM))
                .contains("give only its name or address");
    }

    @Test
    void tellsHowToWriteAKey() {
        assertThat(refusal(TABLES.replace(" NOT ENFORCED", "") + SUM))
                .contains("s.sql:1:", "write PRIMARY KEY (...) NOT ENFORCED");
        assertThat(refusal(TABLES.replace("n BIGINT)", "n BIGINT, PRIMARY KEY (k) NOT ENFORCED)")
                                .replace("changelog-json", "json")
                        + SUM))
                .contains("s.sql:", "use a changelog format");
    }

    @Test
    void refusesAScanOfAJdbcTable() {
        assertThat(
                        refusal(
                                TABLES
                                        + "CREATE TABLE rates (k STRING, n BIGINT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1/shop', 'table-name' = 'rates'); INSERT INTO sums SELECT * FROM rates;"))
                .contains("s.sql:6:14: the jdbc table `rates` would be scanned", "FOR SYSTEM_TIME AS OF");
    }

    @Test
    void aTopicIsCompactedOnlyUnderAKeyThatIsUnique() throws IOException {
        String keyedBy =
                TABLES.replace("'topic' = 'out',", "'topic' = 'out', 'key.format' = 'json', 'key.fields' = 'COLUMN',")
                        + SUM;
        assertThat(plan(keyedBy.replace("COLUMN", "k")).tables().sinks().get(0).keyedChangelog())
                .isTrue();
        assertThat(plan(keyedBy.replace("COLUMN", "n")).tables().sinks().get(0).keyedChangelog())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE t (k STRING, n BIGINT) STORED AS parquet;                                                | 8:1: the Hive table 't' can only be appended to | examples/hive.sql
            CREATE TABLE t (k STRING, n BIGINT) STORED AS orc;                                                    | 7:47: Hive tables are stored as Parquet         | STORED AS parquet
            CREATE TABLE t (k STRING, n BIGINT);                                                                  | 7:35: Hive would store this table as text       | STORED AS parquet
            CREATE TABLE t (k STRING) PARTITIONED BY (n) STORED AS parquet;                                       | 7:43: this column has no type                   | dt STRING
            CREATE TABLE t (k STRING,, n BIGINT) STORED AS parquet;                                               | 7:26: syntax error                              | remove it
            CREATE TABLE t (k STRING, n BIGINT) CLUSTERED BY (k) INTO 2 BUCKETS STORED AS parquet;                | 7:37: this clause is not read                   | LOCATION
            CREATE TABLE t (k STRING, n BIGINT) STORED AS parquet LOCATION 's3://b/t';                            | must be a local path                            | hdfs://
            CREATE TABLE t (k STRING, n BIGINT) STORED AS parquet TBLPROPERTIES ('sink.paralelism' = '1');        | 7:70: this connector has no option              | sink.parallelism
            CREATE TABLE t (k STRING, n BIGINT) WITH ('connector' = 'hudi', 'path' = 'x');                        | needs a PRIMARY KEY                             | definition
            CREATE TABLE t (k STRING, n BIGINT) WITH ('connector' = 'hudi', 'path' = 'x', 'write.rate.lmt' = '1'); | this connector has no option                   | write.rate.limit
            """)
    void explainsWhatALakeTableCannotBe(String definition, String headline, String fix) {
        assertThat(refusal(TABLES + "SET table.sql-dialect=hive;\n" + definition + "\n" + SUM.replace("sums", "t")))
                .contains(headline, fix);
    }

    @Test
    void showsNoPassword() {
        assertThat(refusal(TABLES.replace("'password' = ", "'password' ") + SUM))
                .contains("s.sql:2:")
                .doesNotContain("hunter22");
        environment.put("DB_PASSWORD", "it's me");
        assertThat(refusal(TABLES.replace("= 'hunter22'", "'${DB_PASSWORD}'") + SUM))
                .contains("s.sql:2:")
                .doesNotContain("s me");
    }

    /** A7. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SUM(o.amount) / NULLIF(SUM(o.id), 0)                 | write CAST(a AS DOUBLE) / b
            CAST(SUM(o.amount) AS DOUBLE) / SUM(o.id)            | write a / NULLIF(b, 0)
            SUM(o.amount - s.n)                                  | write COALESCE(column, 0) for that column
            CAST(SUM(o.amount) AS DOUBLE) / NULLIF(SUM(s.n), 0)  |
            SUM(o.amount - COALESCE(s.n, 0)) / 100.0             |
            """)
    void pointsOutTrapsInTheSql(String expression, String fix) throws IOException {
        Plan plan = plan(TABLES + "CREATE TABLE rates (k STRING, rate DOUBLE) WITH ('connector' = 'blackhole');"
                + "INSERT INTO rates SELECT region, " + expression
                + " FROM orders AS o LEFT JOIN sums AS s ON s.k = o.region GROUP BY region;");

        assertThat(plan.traps())
                .map(Problem::fix)
                .isEqualTo(Stream.ofNullable(fix).toList());
    }

    @Test
    void aSharedSourceIsReadOnce() throws IOException {
        Plan plan = plan(TABLES + "CREATE TABLE big WITH ('topic' = 'big') LIKE sums;" + SUM
                + "INSERT INTO big SELECT region, id FROM orders WHERE amount > 9;");
        assertThat(plan.tables().sources()).extracting(PlannedTable::name).containsExactly("orders");
        assertThat(plan.tables().sinks()).extracting(PlannedTable::name).containsExactly("sums", "big");
        assertThat(plan.graph().getSourceIDs()).hasSize(1);
    }

    @Test
    void theScriptOverridesTheSettingsButNotRecovery() throws IOException {
        environment.put("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_MIN_PAUSE", "200ms");
        environment.put("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "3s");
        Plan plan = plan(
                "SET execution.checkpointing.interval=5s; SET 'state.checkpoints.dir'='hdfs:///x';" + TABLES + SUM);
        assertThat(plan.checkpointInterval()).isEqualTo(Duration.ofSeconds(5));
        assertThat(plan.options().get(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS))
                .isEqualTo(Duration.ofMillis(200));
        assertThat(plan.options().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY))
                .endsWith("/state/s/checkpoints");
    }

    @Test
    void aStatementThatOverflowsTheParserSaysSo() {
        assertThat(refusal("SELECT " + "(".repeat(20_000) + "1" + ")".repeat(20_000) + ";"))
                .contains("nested too deeply");
    }

    private String refusal(String script) {
        return catchThrowableOfType(ProblemException.class, () -> plan(script)).getMessage();
    }

    private Plan plan(String script) throws IOException {
        return Definition.load(
                        new Environment(environment),
                        Optional.of(Files.writeString(directory.resolve("s.sql"), script)))
                .plan();
    }
}
