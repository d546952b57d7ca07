package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import dev.tailrace.connector.mysql.binlog.BinlogStream;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where reading starts, and what happens when the server or its log is no longer the same. */
final class PositionsIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY)";
    private static final int BACKLOG_MEGABYTES = 40;
    private static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void eachStartupModeStartsWhereItSays() throws Exception {
        servers.ownMySql(Optional.empty(), GTIDS);
        servers.sql(TABLE, "DROP TABLE t", TABLE, "INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS");
        String gtids = servers.mysql.rows("SELECT @@gtid_executed").get(0).get(0);
        servers.sql("INSERT INTO t VALUES (2)");
        Await.sleep(Duration.ofMillis(5));
        long time = System.currentTimeMillis();
        List<String> offset = servers.mysql.binlogEnd();
        servers.sql(
                "INSERT INTO t VALUES (3), (4)", "ALTER TABLE t ADD later INT FIRST", "INSERT INTO t VALUES (0, 5)");
        String prefix = "TAILRACE_MYSQL_OPTIONS_SCAN_STARTUP_";

        assertReads(servers.tableMode("t"), "earliest-offset", 1);
        assertReads(servers.tableMode("t").with(prefix + "SPECIFIC_OFFSET_GTID_SET", gtids), "specific-offset", 2);
        assertReads(servers.tableMode("t").with(prefix + "TIMESTAMP_MILLIS", String.valueOf(time)), "timestamp", 3);
        assertReads(
                servers.tableMode("t")
                        .with(prefix + "SPECIFIC_OFFSET_FILE", offset.get(0))
                        .with(prefix + "SPECIFIC_OFFSET_POS", offset.get(1))
                        .with(prefix + "SPECIFIC_OFFSET_SKIP_EVENTS", "2")
                        .with(prefix + "SPECIFIC_OFFSET_SKIP_ROWS", "1"),
                "specific-offset",
                4);
    }

    /** R13 and R15, and capture from a replica. */
    @Test
    void followsTaggedGtidsToAnotherServer() throws Exception {
        servers.ownMySql(Optional.of("8.4"), GTIDS);
        MySql primary = servers.mysql;
        MySql replica = MySql.start(servers.scratch, Optional.of("8.4"), ObjectArrays.concat(GTIDS, "--server-id=2"));
        replica.execute("FLUSH BINARY LOGS");
        replica.follow(primary);
        servers.sql(TABLE, "INSERT INTO t VALUES (1)");
        ServiceProcess killed = servers.processes().inOrder("t").start().await("STREAMING");
        servers.sql(
                "SET gtid_next = 'AUTOMATIC:ops'",
                "INSERT INTO t VALUES (2)",
                "SET gtid_next = 'AUTOMATIC'",
                "FLUSH BINARY LOGS",
                "INSERT INTO t VALUES (3)");
        servers.messages("t", 3);
        killed.process().kill();
        Service service = killed.inProcess();
        servers.sql("INSERT INTO t VALUES (4)");
        replica.catchUpWith(primary);
        service.on(replica, servers.kafka).start().await("STREAMING");
        servers.sql("INSERT INTO t VALUES (5)");
        servers.messages("t", 5);
        replica.execute("STOP REPLICA", "INSERT INTO " + servers.topic("t") + " VALUES (6)");
        assertThat(servers.changes("t", 6))
                .containsExactly("r {id:1}", "c {id:2}", "c {id:3}", "c {id:4}", "c {id:5}", "c {id:6}");
        assertThat(Fold.parse(servers.values("t", 6).get(1)).at("/source/gtid").asText())
                .endsWith(":ops:1");

        service.stop();
        RealServers.assertStops(
                service.on(primary, servers.kafka).start(), "SERVER_REPLACED", "that was read before, and it lacks");
    }

    /** R15 and R16. */
    @Test
    void withoutGtidsItStopsOnAnotherServerOrAPurgedLog() throws Exception {
        MySql stranger = servers.mysql;
        servers.sql(TABLE);
        servers.ownMySql(Optional.empty());
        servers.sql(TABLE, "CREATE TABLE busy LIKE t");
        Service service = servers.tableMode("t").start().await("STREAMING");

        servers.sql("FLUSH BINARY LOGS", "INSERT INTO busy VALUES (1)");
        Await.until(
                "a quiet table's position has moved",
                RealServers.PATIENCE,
                () -> service.status().path("position").asText().equals(String.join(":", servers.mysql.binlogEnd())));
        service.pause();
        purge();
        service.resume().await("STREAMING").stop();

        RealServers.assertStops(service.on(stranger, servers.kafka).start(), "SERVER_REPLACED", "without GTIDs");
        service.stop();

        servers.sql("INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS");
        purge();
        RealServers.assertStops(service.on(servers.mysql, servers.kafka).start(), "BINLOG_GONE", "purged");
    }

    @Test
    void aResetUnderARunningStreamStopsIt() throws Exception {
        servers.ownMySql(Optional.of("8.4"));
        servers.sql(
                "RESET BINARY LOGS AND GTIDS", TABLE, Scripts.numbered("INSERT INTO t SELECT n FROM numbers", 1000));
        Service service = servers.tableMode("t").start().await("STREAMING");

        servers.sql("RESET BINARY LOGS AND GTIDS", "INSERT INTO t VALUES (0)");
        RealServers.assertStops(service, "BINLOG_GONE", "reset");
    }

    /** One server for all, since starting it takes longer than they do. */
    @Test
    void theStreamFollowsItsLogOrSaysWhatBecameOfIt() throws Exception {
        MySql stranger = servers.mysql;
        servers.ownMySql(Optional.of("8.4"), "--server-id=2");
        servers.sql(
                "CREATE TABLE t (id SERIAL, filler MEDIUMTEXT, INDEX ((LENGTH(filler))))",
                "RESET BINARY LOGS AND GTIDS");
        try (Proxy proxy = new Proxy(servers.mysql.port());
                DirectReads direct = new DirectReads(servers, proxy.port(), Map.of())) {
            aResetIsSeenThoughTheNewFileIsLonger(direct);
            aFileMayBePurgedOnceItIsSent(direct, proxy);
            checksumsMayComeAndGo(direct);

            Bookmark end = direct.end();
            assertThatThrownBy(() -> direct.streamFrom(new Bookmark(end.position(), end.table(), 1, null)))
                    .as("a transaction that was read in part, and that the log no longer has")
                    .hasMessageContainingAll("BINLOG_GONE", "cut short by a crash");

            proxy.leadTo(stranger.port());
            assertThatThrownBy(() -> DirectReads.drain(direct.streamFrom(end)))
                    .hasMessageContainingAll("MYSQL_UNREACHABLE", "leads to another server");
        }
    }

    private void aResetIsSeenThoughTheNewFileIsLonger(DirectReads direct) throws Exception {
        BinlogStream stream = stalledStream(direct);
        Await.sleep(Duration.ofSeconds(1)); // A file's time is in whole seconds.
        servers.sql("RESET BINARY LOGS AND GTIDS", megabytes(BACKLOG_MEGABYTES + 1), "FLUSH BINARY LOGS");
        assertThatThrownBy(() -> DirectReads.drain(stream)).hasMessageContainingAll("BINLOG_GONE", "was reset");
    }

    private void aFileMayBePurgedOnceItIsSent(DirectReads direct, Proxy proxy) throws Exception {
        try (BinlogStream stream = new BinlogStream(direct.binlog, 99, direct.end(), null)) {
            Await.until("it has begun", RealServers.PATIENCE, () -> stream.poll() instanceof BinlogStream.Reached);
            proxy.set(Proxy.Flow.HELD);
            servers.sql("FLUSH BINARY LOGS");
            Await.until("the file is gone", RealServers.PATIENCE, () -> {
                purge();
                return servers.mysql.rows("SHOW BINARY LOGS").size() == 1;
            });
            proxy.set(Proxy.Flow.PASSING);
            servers.sql(megabytes(1));
            Await.until("it has gone on", RealServers.PATIENCE, () -> stream.poll() instanceof BinlogStream.Rows);
        }
    }

    private void checksumsMayComeAndGo(DirectReads direct) throws Exception {
        Bookmark start = direct.end();
        servers.sql(megabytes(1), "SET GLOBAL binlog_checksum = NONE", megabytes(1));
        assertThat(DirectReads.drain(direct.streamFrom(start))).isEqualTo(2);
        servers.sql("SET GLOBAL binlog_checksum = CRC32", megabytes(1));
        assertThat(DirectReads.drain(direct.streamFrom(start))).isEqualTo(3);
    }

    /** The server has the file open, and more of it to send than the buffers on the way hold. */
    private BinlogStream stalledStream(DirectReads direct) throws Exception {
        Bookmark start = direct.end();
        for (int transaction = 0; transaction < BACKLOG_MEGABYTES; transaction++) {
            servers.sql(megabytes(1));
        }
        BinlogStream stream = new BinlogStream(direct.binlog, 99, start, null);
        Await.until("it has begun", RealServers.PATIENCE, () -> stream.poll() instanceof BinlogStream.Rows);
        return stream;
    }

    private static String megabytes(int rows) {
        return Scripts.numbered("INSERT INTO t (filler) SELECT REPEAT('x', 1000000) FROM numbers", rows);
    }

    /** R17: a second reader with the same server id would throw the first out. */
    @Test
    void twoServicesOnOneServerLeaveEachOtherAlone() throws Exception {
        servers.sql(TABLE, "CREATE TABLE u LIKE t");
        List<Service> services =
                List.of(servers.tableMode("t").start(), servers.tableMode("u").start());
        services.forEach(service -> service.await("STREAMING"));
        servers.sql("INSERT INTO t VALUES (1)", "INSERT INTO u VALUES (1)");
        servers.messages("t", 1);
        servers.messages("u", 1);

        for (Service service : services) {
            assertThat(service.status().path("restarts").asInt()).isZero();
        }
    }

    @Test
    void usesTlsAndCanVerifyTheServer() throws Exception {
        servers.sql(TABLE);
        Path trusted = servers.scratch.directory("tls").resolve("trust.jks");
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(
                        Path.of(servers.mysql.rows("SELECT @@datadir").get(0).get(0), "ca.pem"));
                OutputStream out = Files.newOutputStream(trusted)) {
            store.setCertificateEntry(
                    "mysql", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            store.store(out, "changeit".toCharArray());
        }
        String prefix = "TAILRACE_MYSQL_OPTIONS_JDBC_PROPERTIES_";
        Service service = servers.tableMode("t");
        servers.ownAccount(service);
        service.start().await("STREAMING");
        assertThat(servers.mysql.rows(
                        "SELECT DISTINCT CONNECTION_TYPE FROM performance_schema.threads WHERE PROCESSLIST_USER = '"
                                + servers.database + "'"))
                .containsExactly(List.of("SSL/TLS"));
        service.stop();

        Service.Outcome untrusting =
                service.with(prefix + "SSLMODE", "VERIFY_CA").check();
        assertThat(untrusting.exitCode()).isOne();
        assertThat(untrusting.output()).containsIgnoringCase("trust");

        service.with(prefix + "TRUSTCERTIFICATEKEYSTOREURL", trusted.toString())
                .with(prefix + "TRUSTCERTIFICATEKEYSTOREPASSWORD", "changeit")
                .start()
                .await("STREAMING");
        servers.sql("INSERT INTO t VALUES (1)");
        assertThat(servers.changes("t", 1)).containsExactly("c {id:1}");
    }

    private void purge() throws SQLException {
        servers.sql("PURGE BINARY LOGS TO '" + servers.mysql.binlogEnd().get(0) + "'");
    }

    private void assertReads(Service service, String mode, int firstId) throws IOException {
        String topic = "from" + firstId;
        servers.kafka.create(servers.topic(topic), 1);
        service.with("TAILRACE_STARTUP_MODE", mode)
                .with("TAILRACE_KAFKA_TOPIC", servers.topic(topic))
                .start()
                .await("STREAMING");
        assertThat(servers.changes(topic, 6 - firstId))
                .isEqualTo(IntStream.rangeClosed(firstId, 5)
                        .mapToObj(id -> id == 5 ? "c {later:0,id:5}" : "c {id:" + id + "}")
                        .toList());
        service.stop();
    }
}
