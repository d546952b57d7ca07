package dev.tailrace.acceptance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.demo.OrdersStory;
import dev.tailrace.demo.OrdersTraffic;
import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.FlinkCluster;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The product's main shape, under everything an operator or a crash can do to it. */
final class OrdersStoryIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final List<OrdersTraffic.Change> journal = Collections.synchronizedList(new ArrayList<>());

    @BeforeEach
    void showSeed() {
        System.out.println("Repeat these writes with -Dseed=" + seed);
    }

    @Test
    void totalsAndTopicsAreExactThroughPausesAndKills() throws Exception {

        OrdersStory story = new OrdersStory(servers.scratch, servers.mysql, servers.kafka);
        List<ServiceProcess> services = List.of(story.orders(), story.coupons());
        services.forEach(service -> service.with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS));
        try (OrdersTraffic traffic = new OrdersTraffic(() -> servers.mysql, seed, journal::add)) {
            traffic.seed(1000);
            story.start();
            traffic.start(Duration.ofMillis(5));
            for (ServiceProcess service : services) {
                letRun();
                assertThat(service.call("POST", "/pipeline/pause").path("state").asText())
                        .isEqualTo("PAUSED");
                letRun();
                service.call("POST", "/pipeline/resume");
                service.await("STREAMING");
                for (Service successor : List.of(service, service.inProcess())) {
                    letRun();
                    service.process().kill();
                    successor.start().await("STREAMING");
                }
            }
            letRun();
            traffic.stop();
        }

        assertExact(story);

        // The two comparisons are worth something only if one wrong row or one repeated message fails them.
        servers.mysql.execute(
                "SET sql_log_bin = 0", "UPDATE shop.orders SET amount = amount + 0.01 ORDER BY id LIMIT 1");
        assertThat(story.totalsSettle(Duration.ofSeconds(3))).isFalse();
        ConsumerRecord<String, String> first =
                servers.kafka.read("shop.coupons").get(0);
        servers.kafka.write("shop.coupons", first.key(), first.value());
        Awaitility.await().untilAsserted(() -> assertThat(published("coupons")).isNotEqualTo(written("coupons")));
    }

    @Test
    @Tag("system-programs")
    void theyAreExactOnAClusterAndThroughMovesToItAndBack() throws Exception {
        servers.ownMySql(Optional.empty());
        servers.kafka = Kafka.start(servers.scratch);
        FlinkCluster cluster = new FlinkCluster(servers.scratch, Map.of("MYSQL_PASSWORD", MySql.PASSWORD)).start(2);
        OrdersStory story = new OrdersStory(servers.scratch, servers.mysql, servers.kafka);
        ServiceProcess orders = story.orders()
                .with("TAILRACE_FLINK_OPTIONS_PARALLELISM_DEFAULT", "2")
                .with("TAILRACE_JAVA_OPTIONS", RealServers.JAVA_OPTIONS);
        try (OrdersTraffic traffic = new OrdersTraffic(() -> servers.mysql, seed, journal::add)) {
            traffic.seed(1000);
            story.start();
            traffic.start(Duration.ofMillis(20));
            letRun();
            assertThat(orders.process().terminate()).isZero();

            orders.with("TAILRACE_FLINK_CLUSTER", cluster.address()).start().await("STREAMING");
            letRun();
            orders.pause();
            assertThat(cluster.jobs()).isEmpty();
            orders.resume().await("STREAMING");

            List<String> before = cluster.jobs();
            orders.process().kill();
            Child embedded = orders.with("TAILRACE_FLINK_CLUSTER", "").command("run");
            assertThat(embedded.exitCode()).isEqualTo(1);
            assertThat(embedded.output()).contains("may still be running on the cluster");
            orders.with("TAILRACE_FLINK_CLUSTER", cluster.address()).start().await("STREAMING");
            assertThat(cluster.jobs()).hasSize(1).isEqualTo(before);

            assertThat(cluster.get("/taskmanagers").findValuesAsText("freeSlots"))
                    .containsExactly("1", "1");
            cluster.taskManagers().get(random.nextInt(2)).kill();
            orders.await("RECOVERING").await("STREAMING");
            letRun();
            assertThat(orders.process().terminate()).isZero();
            assertThat(cluster.jobs()).isEmpty();

            orders.with("TAILRACE_FLINK_CLUSTER", "").start().await("STREAMING");
            traffic.stop();
        }
        assertExact(story);
    }

    private void assertExact(OrdersStory story) throws SQLException {
        story.totalsSettle(RealServers.PATIENCE);
        assertThat(story.keptTotals()).hasSize(4).isEqualTo(story.computedTotals());
        assertThat(journal).extracting(OrdersTraffic.Change::op).contains("+I", "-U", "+U", "-D");
        for (String table : List.of("orders", "coupons")) {
            Awaitility.await()
                    .atMost(RealServers.PATIENCE)
                    .until(() -> servers.kafka.read("shop." + table).size() >= count(written(table)));
            assertThat(published(table)).isEqualTo(written(table));
            assertThat(servers.kafka.read("shop." + table).stream()
                            .map(ConsumerRecord::partition)
                            .distinct())
                    .hasSize(6);
        }
    }

    private void letRun() {
        Await.sleep(Duration.ofMillis(500 + random.nextInt(2000)));
    }

    /** Each key's messages in order. */
    private Map<String, List<String>> published(String table) {
        return servers.kafka.read("shop." + table).stream()
                .collect(groupingBy(
                        ConsumerRecord::key, Collectors.mapping(ConsumerRecord::value, Collectors.toList())));
    }

    private Map<String, List<String>> written(String table) {
        return journal.stream()
                .filter(change -> change.table().equals(table))
                .collect(groupingBy(
                        change -> "{\"%s\":%d}".formatted(table.equals("orders") ? "id" : "order_id", change.key()),
                        Collectors.mapping(
                                change -> "{\"data\":%s,\"op\":\"%s\"}".formatted(change.data(), change.op()),
                                Collectors.toList())));
    }

    private static int count(Map<String, List<String>> messages) {
        return messages.values().stream().mapToInt(List::size).sum();
    }
}
