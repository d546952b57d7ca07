package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.CitySums.FROM_TABLE;
import static dev.tailrace.acceptance.CitySums.ROWS;
import static dev.tailrace.acceptance.CitySums.SUMS;
import static dev.tailrace.acceptance.RealServers.assertStops;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Service;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who may write a MySQL target. */
final class TargetOwnersIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final CitySums sums = new CitySums(servers);

    @BeforeEach
    void createSource() throws SQLException {
        sums.createSource();
    }

    /** W3. */
    @Test
    void aSecondInstanceNeverTakesTotalsBack() throws Exception {
        servers.sql(
                "CREATE TABLE sums (city VARCHAR(20) PRIMARY KEY, n BIGINT)",
                "CREATE TABLE writes (n BIGINT)",
                "CREATE TRIGGER noted AFTER UPDATE ON sums FOR EACH ROW INSERT INTO writes VALUES (NEW.n)");
        Service first = sums.service("totals", FROM_TABLE).start().await("STREAMING");
        sums.await(List.of("oslo", "0"));

        Service twin = sums.service("totals", FROM_TABLE).with("MYSQL_HOST", "localhost");
        assertRefused(twin.runToItsEnd(), "OUTPUT_OWNED", "another instance");
        servers.sql("UPDATE t SET n = 5");
        sums.await(List.of("oslo", "5"));

        // With the first one gone, it is the same pipeline after the loss of its state.
        first.stop();
        servers.sql("UPDATE t SET city = 'bergen'");
        assertRefused(twin.check(), "TARGET_AHEAD", "TRUNCATE `sums`");
        assertRefused(twin.runToItsEnd(), "TARGET_AHEAD", "lost its state");
        servers.awaitRows("SELECT n FROM ${DB}.writes", List.of(List.of("5")));
        servers.sql("TRUNCATE sums");
        twin.start().await("STREAMING");
        sums.await(List.of("bergen", "5"));

        twin.stop();
        assertStops(first.start(), "TARGET_BEHIND", "sums");
        sums.await(List.of("bergen", "5"));
    }

    @Test
    void anotherPipelineIsRefusedUntilItTakesOver() throws Exception {
        Service owner = sums.service("totals", FROM_TABLE).start().await("STREAMING");
        sums.await(List.of("oslo", "0"));

        Service other = sums.service("counts", FROM_TABLE.replace("SUM(n)", "COUNT(*)"));
        String refusal = assertRefused(other.check(), "OUTPUT_OWNED", "the pipeline totals");
        assertRefused(other.runToItsEnd(), "OUTPUT_OWNED", "the pipeline totals");
        sums.await(List.of("oslo", "0"));

        other.with("TAILRACE_TAKE_OVER", refusal.replaceFirst("(?s).*TAILRACE_TAKE_OVER=(\\w+).*", "$1"))
                .start()
                .await("STREAMING");
        sums.await(List.of("oslo", "1"));
        assertStops(owner, "OUTPUT_OWNED", "the pipeline counts");
    }

    @Test
    void pipelinesMayWriteDifferentKeysOrAppend() throws Exception {
        servers.sql("CREATE TABLE u LIKE t", "INSERT INTO u VALUES (1, 'bergen', 3)");
        servers.kafka.create(servers.topic("visits"), 1);
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":1}");
        String appends = Scripts.topic("visits", "id INT", "json")
                + Scripts.target("log", "id INT")
                + "INSERT INTO `log` SELECT * FROM visits;";
        List<Service> services = new ArrayList<>();
        for (String table : List.of("t", "u")) {
            services.add(sums.service(
                            servers.topic(table),
                            Scripts.captured(table, ROWS) + SUMS.replace("FROM t", "FROM " + table) + appends)
                    .with("TAILRACE_SHARED_OUTPUTS", "sums")
                    .start()
                    .await("STREAMING"));
        }
        sums.await(List.of("bergen", "3"), List.of("oslo", "0"));

        servers.sql("UPDATE t SET city = 'bodø'");
        sums.await(List.of("bergen", "3"), List.of("bodø", "0"));
        servers.sql("UPDATE u SET city = 'oslo'");
        sums.await(List.of("bodø", "0"), List.of("oslo", "3"));
        services.get(0).pause().resume().await("STREAMING");
        servers.sql("UPDATE t SET n = 1");
        sums.await(List.of("bodø", "1"), List.of("oslo", "3"));
        servers.awaitRows("SELECT COUNT(*) FROM ${DB}.log", List.of(List.of("2")));
    }

    @Test
    void anAccountThatMayCreateNothingGoesOnAndIsToldWhatItLacks() throws Exception {
        servers.kafka.create(servers.topic("visits"), 1);
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":1}");
        servers.sql(
                "CREATE TABLE sums (city VARCHAR(20) PRIMARY KEY, n BIGINT)",
                "CREATE TABLE log (id INT)",
                "CREATE TABLE tailrace_appends (writer VARCHAR(36) PRIMARY KEY, checkpoint BIGINT NOT NULL)",
                "REVOKE CREATE ON %s.* FROM %s".formatted(servers.database, MySql.USER));
        String appends = Scripts.topic("visits", "id INT", "json")
                + Scripts.target("log", "id INT")
                + "INSERT INTO `log` SELECT * FROM visits;";
        Service service = sums.service(servers.database, FROM_TABLE).start().await("STREAMING");
        Service appending = sums.service("visits", appends).start().await("STREAMING");
        sums.await(List.of("oslo", "0"));
        servers.awaitRows("SELECT * FROM ${DB}.log", List.of(List.of("1")));
        assertStops(sums.service("visits", appends).start(), "OUTPUT_OWNED", "another instance");
        assertRefused(sums.service(servers.database, FROM_TABLE).runToItsEnd(), "MYSQL_ACCESS_DENIED", "no state");

        servers.sql("TRUNCATE sums");
        assertStops(service, "TARGET_BEHIND", "sums");
        Service.Outcome check = service.check();
        assertThat(check.exitCode()).isZero();
        servers.sql(
                "INSERT INTO sums VALUES ('oslo', 0)",
                check.output().replaceFirst("(?s).*?fix: run (USE [^\n]*).*", "$1"));
        service.resume().await("STREAMING");
        appending.pause().resume().await("STREAMING");
        servers.kafka.write(servers.topic("visits"), null, "{\"id\":2}");
        servers.awaitRows("SELECT * FROM ${DB}.log ORDER BY id", List.of(List.of("1"), List.of("2")));
        assertRefused(sums.service("other", FROM_TABLE).check(), "OUTPUT_OWNED", servers.database);
    }

    static String assertRefused(Service.Outcome outcome, String code, String words) {
        assertThat(outcome.output()).contains("[" + code + "]", words);
        assertThat(outcome.exitCode()).isOne();
        return outcome.output();
    }
}
