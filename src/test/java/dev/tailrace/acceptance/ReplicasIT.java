package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ObjectArrays;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Proxy;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A source and its replica, and servers that somebody else looks after. */
final class ReplicasIT {
    private static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};

    @RegisterExtension
    final RealServers servers = new RealServers();

    /** W11 and W17, on one pair, since starting it takes longer than they do. */
    @Test
    void aReplicasDelayShowsAndASwitchOverIsFollowed() throws Exception {
        servers.ownMySql(Optional.empty(), GTIDS);
        MySql source = servers.mysql;
        MySql replica = MySql.start(
                servers.scratch,
                ObjectArrays.concat(
                        RealServers.UNSYNCED_MYSQL, ObjectArrays.concat(GTIDS, "--server-id=2"), String.class));
        replica.follow(source);
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)");
        replica.catchUpWith(source);
        try (Proxy address = new Proxy(source.port())) {
            Service service = servers.inOrder("t")
                    .with("TAILRACE_MYSQL_PORT", String.valueOf(address.port()))
                    .start();
            service.await("STREAMING");
            theDelayCountsAsLag(replica);

            source.execute("SET GLOBAL super_read_only = ON");
            replica.execute(
                    "STOP REPLICA", "RESET REPLICA ALL", "INSERT INTO %s VALUES (2)".formatted(servers.topic("t")));
            address.leadTo(replica.port());
            Stopwatch switched = Stopwatch.createStarted();

            assertThat(servers.changes("t", 2)).containsExactly("c {id:1}", "c {id:2}");
            assertThat(switched.elapsed()).isLessThan(Duration.ofSeconds(30));
            service.stop();
        }
    }

    /** W17. As on RDS, the variable says 30 days, and something else purges. */
    @Test
    void theTimeLeftFollowsTheFilesThatTheServerHas() throws Exception {
        servers.ownMySql(Optional.empty());
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY)", "FLUSH BINARY LOGS");
        Service service = servers.tableMode("t").start().await("STREAMING");
        service.await(
                "the time left is known",
                () -> timeLeft(service) > Duration.ofDays(29).toSeconds());

        servers.sql("PURGE BINARY LOGS TO '" + servers.mysql.binlogEnd().get(0) + "'");

        assertThat(service.check().output()).contains("keeps its binlog for only", "RDS");
        service.await("the time left is short", () -> timeLeft(service) > 0 && timeLeft(service) < 600);
    }

    /** W17. */
    @Test
    void aProxyThatFindsNoServerIsTriedAgain() throws Exception {
        try (DirectReads direct = new DirectReads(servers, servers.mysql.port(), Map.of())) {
            assertThatThrownBy(() -> direct.binlog.session().execute("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 9001"))
                    .hasMessageContaining("MYSQL_UNREACHABLE");
        }
    }

    private void theDelayCountsAsLag(MySql replica) throws Exception {
        Service service = servers.tableMode("t")
                .on(replica, servers.kafka)
                .with("TAILRACE_KAFKA_TOPIC", servers.topic("late"))
                .start()
                .await("STREAMING");
        replica.execute("STOP REPLICA SQL_THREAD");
        servers.sql("INSERT INTO t VALUES (1)");
        long committed = System.currentTimeMillis();
        service.await(
                "the lag has grown", () -> service.status().path("lagSeconds").asDouble() > 4);

        replica.execute("START REPLICA SQL_THREAD");
        assertThat(Fold.parse(servers.values("late", 1).get(0))
                        .at("/source/ts_ms")
                        .asLong())
                .isBetween(committed - 3000, committed);
        service.await(
                "the lag is gone", () -> service.status().path("lagSeconds").asDouble() < 2);
        service.stop();
    }

    private static double timeLeft(Service service) throws IOException, InterruptedException {
        return service.status().path("binlogRetentionLeftSeconds").asDouble();
    }
}
