package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Streams;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.LakeServers;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives a test a database and topics of its own on the one MySQL and Kafka that all tests share. */
final class RealServers implements BeforeEachCallback, AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 60));

    /**
     * These runs are mostly their start, so the optimizing compiler does not pay, and Linux's huge pages do. The zone and locale must make no difference.
     */
    static final String JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -Duser.timezone=Asia/Kathmandu -Duser.language=de"
            + (OS.LINUX.isCurrentOs() ? " -XX:+UseTransparentHugePages" : "");

    private static final AtomicInteger TESTS = new AtomicInteger();
    private static MySql sharedMySql;
    private static Kafka sharedKafka;
    private static String sharedMetastore;

    MySql mysql;
    Kafka kafka;
    Scratch scratch;
    /** The test's database, and the prefix of its topics. */
    String database;

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        if (sharedKafka == null) {
            Scratch forTheWholeRun = new Scratch();
            sharedMySql = MySql.start(forTheWholeRun);
            sharedKafka = Kafka.start(forTheWholeRun);
        }
        mysql = sharedMySql;
        kafka = sharedKafka;
        scratch = new Scratch();
        database = "test" + TESTS.incrementAndGet();
        mysql.execute("CREATE DATABASE " + database);
        mysql.allowWrites(database);
    }

    /** Moves the test to a server of its own, where the service's user may only read. */
    void ownMySql(Optional<String> version, String... options) throws IOException, SQLException {
        mysql = MySql.start(scratch, version, options);
        mysql.execute("CREATE DATABASE " + database);
        mysql.allowReads(database);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        scratch.close();
    }

    /** Its address. */
    String metastore() throws IOException {
        if (sharedMetastore == null) {
            sharedMetastore = LakeServers.metastore(new Scratch());
        }
        return sharedMetastore;
    }

    /** The values of JSON rows, as text. */
    static List<List<String>> values(List<String> rows) {
        return rows.stream()
                .map(row ->
                        Streams.stream(Fold.parse(row)).map(JsonNode::asText).toList())
                .toList();
    }

    /** Runs statements in the test's database, in one session. */
    void sql(String... statements) throws SQLException {
        mysql.execute(ObjectArrays.concat("USE " + database, statements));
    }

    /** Scripts find the test's database in {@code ${DB}}. */
    ServiceProcess service() throws IOException {

        return new ServiceProcess(scratch)
                .on(mysql, kafka)
                .with("DB", database)
                .with("TAILRACE_JAVA_OPTIONS", JAVA_OPTIONS);
    }

    ServiceProcess tableMode(String table) throws IOException {
        return service().with("TAILRACE_TABLE", topic(table));
    }

    String topic(String name) {
        return database + "." + name;
    }

    /** Waits for a number of messages, and returns all there are by then. */
    List<ConsumerRecord<String, String>> messages(String topic, int atLeast) {
        Await.until(
                topic + " has " + atLeast + " messages",
                PATIENCE,
                () -> kafka.read(topic(topic)).size() >= atLeast);
        return kafka.read(topic(topic));
    }

    List<String> values(String topic, int atLeast) {
        return messages(topic, atLeast).stream().map(ConsumerRecord::value).toList();
    }

    void awaitRows(String query, List<List<String>> expected) {
        Awaitility.await()
                .atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThat(mysql.rows(query.replace("${DB}", database))).isEqualTo(expected));
    }

    int serviceConnections() throws SQLException {
        return mysql.rows("SELECT id FROM performance_schema.processlist WHERE user = '" + MySql.USER + "'")
                .size();
    }

    /** A table-mode topic's changes in short: the op, and the values of the newest side. */
    List<String> changes(String topic, int atLeast) {
        return messages(topic, atLeast).stream()
                .map(message -> Fold.parse(message.value()))
                .map(change -> change.path("op").asText() + " "
                        + change.path(change.path("after").isNull() ? "before" : "after")
                                .toString()
                                .replace("\"", ""))
                .toList();
    }

    /** Waits until a table-mode topic, folded, equals its table. */
    void awaitEqual(String table) {
        Awaitility.await()
                .atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(Fold.of(kafka.read(topic(table))).differencesTo(mysql, database, table))
                                .isEmpty());
    }

    /** Table mode on a topic of one partition, which keeps the order of all changes. */
    ServiceProcess inOrder(String table) throws IOException {
        kafka.create(topic(table), 1);
        return tableMode(table);
    }

    static void assertStops(ServiceProcess service, String code, String words) throws Exception {
        JsonNode error = service.await("FAILED").status().path("error");
        assertThat(error.path("code").asText() + ": " + error.path("message").asText())
                .startsWith(code)
                .contains(words);
        service.process()
                .await(
                        "it is logged",
                        PATIENCE,
                        () -> service.process()
                                .output()
                                .contains("[" + code + "]\n  fix: "
                                        + error.path("fix").asText()));
    }

    /** A service that runs a script, once it is streaming. */
    ServiceProcess run(String script) throws IOException {
        return service().script("job.sql", script).start().await("STREAMING");
    }

    void awaitView(ServiceProcess service, String name, String... rows) {
        Awaitility.await()
                .atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(service.call("GET", "/views/" + name).path("rows"))
                                .map(row -> row.toString().replace("\"", ""))
                                .containsExactlyInAnyOrder(rows));
    }
}
