package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Futures;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Who may write a topic. */
final class KafkaOwnersIT {
    private static final String COLUMNS = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String ODD = Scripts.captured("t", COLUMNS)
            + Scripts.topic("odd", COLUMNS, "changelog-json")
            + "INSERT INTO odd SELECT * FROM t WHERE MOD(id, 2) = 1;";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTables() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE other LIKE t",
                Scripts.numbered("INSERT INTO t SELECT n, 0 FROM numbers", 100),
                "INSERT INTO other VALUES (1001, 1), (1002, 1)");
    }

    @Test
    void anotherTableIsRefusedUntilItTakesOver() throws Exception {
        Service owner = servers.tableMode("t").start().await("STREAMING");
        servers.messages("t", 100);
        owner.pause();
        Service mistyped = otherIntoT();

        String refusal = assertRefused(mistyped, "belongs to the pipeline " + servers.topic("t"));
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(100);

        mistyped.with("TAILRACE_TAKE_OVER", takeOverIn(refusal)).start().await("STREAMING");
        servers.messages("t", 202);
        RealServers.assertStops(owner.resume(), "OUTPUT_OWNED", servers.topic("other"));

        // Taking it back shows that the topic is no longer what the saved state says.
        String fix = owner.status().at("/error/fix").asText();
        owner.stop();
        owner.with("TAILRACE_TAKE_OVER", takeOverIn(fix)).start();
        RealServers.assertStops(mistyped, "OUTPUT_OWNED", "belongs to the pipeline " + servers.topic("t"));
        RealServers.assertStops(owner, "TOPIC_AHEAD", "another pipeline has written");
        owner.repair();
        servers.awaitEqual("t");
    }

    @Test
    void anotherShardIsRefusedUntilTheTopicIsDeleted() throws Exception {
        servers.tableMode("t").start().await("STREAMING").stop();
        servers.ownMySql(Optional.empty());
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1001, 1)");
        Service shard = servers.tableMode("t");

        assertRefused(shard, "on the MySQL server");
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(100);

        servers.kafka.delete(servers.topic("t"));
        shard.start().await("STREAMING");
        servers.awaitEqual("t");
    }

    @Test
    void aSecondInstanceIsRefusedAndALostStateIsNot() throws Exception {
        Service first = servers.tableMode("t").start().await("STREAMING");
        Service second = servers.tableMode("t").with("TAILRACE_MYSQL_HOST", "localhost");

        assertThat(second.check().output()).contains("if that one is still running");
        assertThat(second.runToItsEnd().output())
                .contains(
                        "OUTPUT_OWNED",
                        "another instance",
                        first.stateDirectory().toString());
        servers.sql("UPDATE t SET n = 1");
        assertThat(servers.messages("t", 200)).hasSize(200);
        assertThat(first.status().path("restarts").asInt()).isZero();

        first.pause();
        servers.sql("DELETE FROM t WHERE id = 1");
        second.start().await("STREAMING");
        servers.awaitEqual("t");
        RealServers.assertStops(first.resume(), "OUTPUT_OWNED", "another instance");
        assertThat(servers.kafka.read(servers.topic("t"))).hasSize(201);
    }

    @Test
    void aTopicFromBeforeTheRegistersIsAdoptedOnlyByItsOwner() throws Exception {
        Service owner = servers.tableMode("t").start().await("STREAMING");
        owner.stop();
        forgetOwner("t");

        assertRefused(otherIntoT(), "names no owner, and 100 of its rows");
        assertRefused(otherIntoT().with("TAILRACE_STARTUP_MODE", "latest-offset"), "another pipeline has written it");
        owner.start().await("STREAMING").stop();
        assertRefused(otherIntoT(), "belongs to the pipeline");

        forgetOwner("t");
        forgetGroups("t");
        servers.sql("DELETE FROM t WHERE id <= 10");
        servers.tableMode("t").start().await("STREAMING");
        servers.awaitEqual("t");
    }

    @Test
    void servicesShareATopicByAgreementOrFromBeforeTheRegisters() throws Exception {
        List<Service> both = List.of(servers.tableMode("t"), otherIntoT());
        for (Service service : both) {
            service.with("TAILRACE_SHARED_OUTPUTS", servers.topic("t")).start().await("STREAMING");
        }
        assertThat(servers.messages("t", 102)).hasSize(102);
        both.forEach(Service::stop);
        forgetOwner("t");

        for (Service service : both) {
            service.with("TAILRACE_SHARED_OUTPUTS", "").start().await("STREAMING");
        }
        servers.sql("UPDATE other SET n = 2");
        assertThatThrownBy(both.get(1)::repair).hasMessageContaining("is shared");
        assertThat(servers.messages("t", 104)).hasSize(104);
    }

    @Test
    void servicesAppendToOneTopicAndAPatternSkipsItsRegister() throws Exception {
        for (String name : List.of("a", "b")) {
            servers.kafka.create(servers.topic(name), 1);
            servers.kafka.write(servers.topic(name), null, "{\"n\":1}");
            servers.run(Scripts.topic(name, "n INT", "json") + Scripts.topic("merged", "n INT", "json")
                    + "INSERT INTO merged SELECT * FROM " + name);
        }

        Service reader = servers.run(Scripts.topic("merged", "n INT", "json")
                        .replace("'topic' = '${DB}.merged'", "'topic-pattern' = '.*${DB}[.]merged.*'")
                + "SELECT COUNT(*) AS c, SUM(n) AS n FROM merged;");

        servers.awaitView(reader, "query1", "{c:2,n:2}");
    }

    @Test
    void aQuietWeekHidesNeitherAnOldStateNorALostOne() throws Exception {
        Service first = servers.run(ODD);
        String savepoint = first.savepoint();
        servers.sql("INSERT INTO t VALUES (101, 0)");
        servers.messages("odd", 51);
        first.stop();
        forgetGroups("odd");

        Service old = servers.service()
                .script("job.sql", ODD)
                .with("TAILRACE_FLINK_OPTIONS_EXECUTION_STATE_RECOVERY_PATH", savepoint);
        RealServers.assertStops(old.start(), "TOPIC_AHEAD", "after the saved state");
        Service lost = servers.service().script("job.sql", ODD).with("MYSQL_HOST", "localhost");
        RealServers.assertStops(lost.start(), "TOPIC_AHEAD", "lost its state");

        first.start().await("STREAMING");
        servers.sql("INSERT INTO t VALUES (103, 0)");
        assertThat(servers.messages("odd", 52)).hasSize(52);
    }

    private Service otherIntoT() throws IOException {
        return servers.tableMode("other").with("TAILRACE_KAFKA_TOPIC", servers.topic("t"));
    }

    /** By both commands. Returns what {@code run} printed. */
    private static String assertRefused(Service service, String words) throws IOException {
        List<Service.Outcome> outcomes = List.of(service.check(), service.runToItsEnd());
        assertThat(outcomes).allSatisfy(outcome -> {
            assertThat(outcome.output()).contains("[OUTPUT_OWNED]", words);
            assertThat(outcome.exitCode()).isOne();
        });
        return outcomes.get(1).output();
    }

    private static String takeOverIn(String fix) {
        return Pattern.compile("TAILRACE_TAKE_OVER=(\\w+)")
                .matcher(fix)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private void forgetOwner(String topic) {
        servers.kafka.delete(TopicRegister.topicFor(servers.topic(topic)).name());
    }

    /** As the brokers do after a week without a commit. */
    private void forgetGroups(String topic) {
        TopicPartition marked = new TopicPartition(servers.topic(topic), 0);
        try (Admin admin = servers.kafka.admin()) {
            List<String> groups = Futures.getUnchecked(admin.listGroups().all()).stream()
                    .map(GroupListing::groupId)
                    .filter(group -> Futures.getUnchecked(
                                    admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                            .containsKey(marked))
                    .toList();
            assertThat(groups).isNotEmpty();
            Futures.getUnchecked(admin.deleteConsumerGroups(groups).all());
        }
    }
}
