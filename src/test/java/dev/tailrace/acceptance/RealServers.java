package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Streams;
import dev.tailrace.testbed.InProcessService;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Service;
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

/** Gives a test a database and topics of its own on the one MySQL and Kafka that all tests share. Tests run side by side, so one that stops a server, or changes or reads what is global there, starts its own. */
final class RealServers implements BeforeEachCallback, AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

    /**
     * These runs are mostly their start, so the optimizing compiler does not pay, and Linux's huge pages do. The zone and locale must make no difference; pom.xml gives the tests' own JVM the same.
     */
    static final String JAVA_OPTIONS =
            "-XX:TieredStopAtLevel=1 -XX:Tier3InvocationThreshold=1000 -XX:Tier3MinInvocationThreshold=500 -XX:Tier3CompileThreshold=6000"
                    + " -Duser.timezone=Asia/Kathmandu -Duser.language=de"
                    + (OS.LINUX.isCurrentOs() ? " -XX:+UseTransparentHugePages" : "");

    /** No test cuts the power, so nothing needs to reach the disk. */
    static final String[] UNSYNCED_MYSQL = {"--innodb-flush-method=nosync", "--skip-innodb-doublewrite"};

    private static final AtomicInteger TESTS = new AtomicInteger();

    static {
        Awaitility.setDefaultTimeout(PATIENCE);
        // Each look opens a connection, which takes processor time from what is waited for.
        Awaitility.setDefaultPollInterval((looks, last) -> Duration.ofMillis(Math.min(50L * looks, 400)));
        // Or each wait would take the failures of other tests' threads for its own.
        Awaitility.doNotCatchUncaughtExceptionsByDefault();
    }

    MySql mysql;
    Kafka kafka;
    Scratch scratch;
    /** The test's database, and the prefix of its topics. */
    String database;

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        mysql = SharedServers.mysql();
        kafka = SharedServers.kafka();
        scratch = new Scratch();
        database = "test" + TESTS.incrementAndGet();
        mysql.execute("CREATE DATABASE " + database);
        mysql.allowWrites(database);
    }

    /** Moves the test to a server of its own, where the service's user may only read. */
    void ownMySql(Optional<String> version, String... options) throws IOException, SQLException {
        mysql = MySql.start(scratch, version, ObjectArrays.concat(UNSYNCED_MYSQL, options, String.class));
        mysql.execute("CREATE DATABASE " + database);
        mysql.allowReads(database);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        scratch.close();
    }

    /** For a test that counts its service's connections. The account has the database's name. */
    void ownAccount(Service service) throws SQLException {
        mysql.execute(
                "CREATE USER %s IDENTIFIED BY '%s'".formatted(database, MySql.PASSWORD.replace("'", "''")),
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + database,
                "GRANT SELECT ON %1$s.* TO %1$s".formatted(database));
        service.with("MYSQL_USER", database).with("TAILRACE_MYSQL_USER", database);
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

    /** The packaged service, for kills, signals, HTTP and JVM options. A start costs seconds of processor time. */
    Services<ServiceProcess> processes() {
        return new Services<>(this, () -> new ServiceProcess(scratch).with("TAILRACE_JAVA_OPTIONS", JAVA_OPTIONS));
    }

    private Services<InProcessService> inProcess() {
        return new Services<>(this, () -> new InProcessService(scratch));
    }

    Service service() throws IOException {
        return inProcess().service();
    }

    Service tableMode(String table) throws IOException {
        return inProcess().tableMode(table);
    }

    Service inOrder(String table) throws IOException {
        return inProcess().inOrder(table);
    }

    Service run(String script) throws IOException {
        return inProcess().run(script);
    }

    String topic(String name) {
        return database + "." + name;
    }

    /** Waits for a number of messages, and returns all there are by then. */
    List<ConsumerRecord<String, String>> messages(String topic, int atLeast) {
        kafka.await(topic(topic), atLeast, PATIENCE);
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

    static void assertStops(Service service, String code, String words) throws Exception {
        JsonNode error = service.await("FAILED").status().path("error");
        assertThat(error.path("code").asText() + ": " + error.path("message").asText())
                .startsWith(code)
                .contains(words);
        service.await(
                "it is logged",
                () -> service.log()
                        .contains("[" + code + "]\n  fix: " + error.path("fix").asText()));
    }

    void awaitView(Service service, String name, String... rows) {
        Awaitility.await()
                .atMost(PATIENCE)
                .untilAsserted(() -> assertThat(service.view(name).path("rows"))
                        .map(row -> row.toString().replace("\"", ""))
                        .containsExactlyInAnyOrder(rows));
    }
}
