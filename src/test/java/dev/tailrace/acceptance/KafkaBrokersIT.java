package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.TopicPolicy;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Brokers that lose a disk, fall silent, refuse, or are too old. Each test has its own. */
@Tag("long")
final class KafkaBrokersIT {
    private static final String COLUMNS = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String READER = Scripts.topic("t", COLUMNS, "debezium-json") + "SELECT COUNT(*) AS c FROM t;";
    private static final String SHORT_SESSIONS = "broker.session.timeout.ms=4000\nbroker.heartbeat.interval.ms=500";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @BeforeEach
    void createTable() throws SQLException {
        servers.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                Scripts.numbered("INSERT INTO t SELECT n, 1 FROM numbers", 1000));
    }

    @Test
    void aLostDiskIsSurvivedRepairedOrNamed() throws Exception {
        servers.kafka = Kafka.cluster(servers.scratch, 3, SHORT_SESSIONS);
        for (String topic : List.of("t", "away", "odd")) {
            servers.kafka.call(admin -> admin.createTopics(
                            List.of(new NewTopic(servers.topic(topic), Map.of(0, List.of(2), 1, List.of(3)))))
                    .all());
        }
        Service ours = copyTo("ours").start().await("STREAMING");
        servers.tableMode("t").start().await("STREAMING");
        Service away = copyTo("away").start().await("STREAMING").pause();
        Service filtered = servers.run(Scripts.captured("t", COLUMNS)
                + Scripts.topic("odd", COLUMNS, "changelog-json")
                + "INSERT INTO odd SELECT * FROM t WHERE MOD(id, 2) = 1;");
        Service reader = servers.run(READER);
        servers.awaitView(reader, "query1", "{c:1000}");
        reader.pause();

        servers.kafka.loseDisk(3);

        RealServers.assertStops(filtered, "TOPIC_BEHIND", "partition 1 of the topic " + servers.topic("odd"));
        servers.awaitEqual("t");
        // Once a partition is as long as it was, its offsets hide the loss.
        servers.kafka.write(IntStream.range(0, 1000)
                .mapToObj(id -> new ProducerRecord<>(servers.topic("away"), 1, "{\"id\":0}", (String) null)));
        away.resume().await("it has repaired", () -> away.log().contains("Repaired"));
        assertThat(away.verify().path("match").asBoolean()).isTrue();
        servers.sql("UPDATE t SET n = 2");
        servers.messages("t", 2000);
        RealServers.assertStops(reader.resume(), "TOPIC_GAP", "has lost the messages");

        assertThat(servers.messages("ours", 2000)).hasSize(2000);
        assertThat(ours.log()).doesNotContain("repairing");
    }

    @Test
    void aSilentBrokerDelaysNoStart() throws Exception {
        servers.kafka = Kafka.cluster(servers.scratch, 3, SHORT_SESSIONS);
        Service writer = servers.tableMode("t").start().await("STREAMING");
        Service reader = servers.run(READER);
        List<Service> both = List.of(writer, reader);
        both.forEach(Service::stop);
        servers.kafka.broker(3).freeze();
        Await.until(
                "the cluster has given it up",
                RealServers.PATIENCE,
                () -> servers.kafka
                                .call(admin -> admin.describeCluster().nodes())
                                .size()
                        == 2);

        for (int round = 1; round <= 3; round++) {
            servers.sql("DELETE FROM t WHERE id = " + round);
            for (Service service : List.of(writer, reader, copyTo("new" + round))) {
                Stopwatch start = Stopwatch.createStarted();
                service.start().await("STREAMING");
                assertThat(start.elapsed()).isLessThan(Duration.ofSeconds(25));
                assertThat(service.log()).doesNotContain("KAFKA_UNREACHABLE");
            }
            servers.awaitView(reader, "query1", "{c:" + (1000 - round) + "}");
            both.forEach(Service::stop);
        }
    }

    @Test
    void whatTheBrokersRefuseIsNamedByCheckAndNotRetried() throws Exception {
        servers.kafka = Kafka.start(
                servers.scratch,
                "create.topic.policy.class.name=" + TopicPolicy.class.getName(),
                "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "allow.everyone.if.no.acl.found=true");
        assertRefused(copyTo("no-min.compaction.lag.ms"), "min.compaction.lag.ms is not allowed here");
        copyTo("no-segment.ms").start().await("STREAMING").stop();

        Service writer = servers.tableMode("t");
        String register = TopicRegister.topicFor(servers.topic("t")).name();
        denyOnly(AclOperation.WRITE, ResourceType.TOPIC, servers.topic("t"));
        assertRefused(writer, "lacks Write on the topic " + servers.topic("t"));
        denyOnly(AclOperation.ALL, ResourceType.TOPIC, "tailrace-");
        assertRefused(writer, "lacks Read and Write on the topic " + register);
        denyOnly(AclOperation.ALL, ResourceType.TRANSACTIONAL_ID, "tailrace-");
        assertRefused(writer, "lacks Write on the transactional ids that start with tailrace-");
        denyOnly(AclOperation.ALL, ResourceType.GROUP, "tailrace-");
        assertRefused(writer, "lacks Read on the groups that start with tailrace-");
        servers.kafka.create(servers.topic("t"), 1);
        denyOnly(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, servers.topic("t"));
        assertRefused(servers.service().script("job.sql", READER), "lacks DescribeConfigs on the topic");
    }

    @Test
    void aBrokerThatIsTooOldIsNamed() throws Exception {
        servers.kafka = Kafka.version28(servers.scratch);

        assertRefused(servers.tableMode("t"), "older than Kafka 3.0");
    }

    private Service copyTo(String topic) throws IOException {
        return servers.tableMode("t").with("TAILRACE_KAFKA_TOPIC", servers.topic(topic));
    }

    private static void assertRefused(Service service, String words) throws IOException {
        assertThat(List.of(service.check(), service.runToItsEnd())).allSatisfy(outcome -> {
            assertThat(outcome.output()).contains("[KAFKA_REFUSED]", words);
            assertThat(outcome.exitCode()).isOne();
        });
    }

    /** A resource with a rule is closed to all that no rule allows. */
    private void denyOnly(AclOperation right, ResourceType type, String prefix) {
        ResourcePattern resource = new ResourcePattern(type, prefix, PatternType.PREFIXED);
        Set<AclBinding> rules = Set.of(
                new AclBinding(
                        resource, new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW)),
                new AclBinding(resource, new AccessControlEntry("User:*", "*", right, AclPermissionType.DENY)));
        servers.kafka.call(
                admin -> admin.deleteAcls(List.of(AclBindingFilter.ANY)).all());
        servers.kafka.call(admin -> admin.createAcls(rules).all());
        Await.until(
                "the broker has the rules",
                RealServers.PATIENCE,
                () -> Set.copyOf(servers.kafka.call(admin ->
                                admin.describeAcls(AclBindingFilter.ANY).values()))
                        .equals(rules));
    }
}
