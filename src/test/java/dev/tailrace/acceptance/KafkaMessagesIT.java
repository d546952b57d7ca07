package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import com.google.common.collect.Iterables;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import io.restassured.RestAssured;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class KafkaMessagesIT {
    private static final String COLUMNS = "id INT, price DECIMAL(12, 2)";
    private static final String KEYED = COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED";

    @RegisterExtension
    final RealServers servers = new RealServers();

    @Test
    void eachFormatShowsTheSameChangesItsOwnWay() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(12, 2))", "INSERT INTO t VALUES (1, 300)");
        Service service = servers.service()
                .script(
                        "formats.sql",
                        Scripts.captured("t", KEYED)
                                + Scripts.topic("changelog", KEYED, "changelog-json")
                                + Scripts.topic("flink", COLUMNS, "debezium-json")
                                + Scripts.topic("full", KEYED, "debezium-json", "'debezium-json.envelope' = 'full'")
                                + Scripts.upsertTopic("upsert", KEYED, "'scan.startup.mode' = 'earliest-offset'")
                                + Scripts.topic("keyless", "price DECIMAL(12, 2)", "changelog-json")
                                + """
                        INSERT INTO changelog SELECT * FROM t;
                        INSERT INTO flink SELECT * FROM t;
                        INSERT INTO `full` SELECT * FROM t WHERE price > 0;
                        INSERT INTO `upsert` SELECT * FROM t WHERE price > 0;
                        INSERT INTO keyless SELECT price FROM t;
                        """)
                .start()
                .await("STREAMING");
        servers.sql("UPDATE t SET price = 5", "UPDATE t SET price = 0", "UPDATE t SET id = 2");
        servers.messages("changelog", 7);
        service.pause();

        assertThat(valuesOf("changelog", 1))
                .containsExactly(
                        "{data:{id:1,price:300.00},op:+I}",
                        "{data:{id:1,price:300.00},op:-U}",
                        "{data:{id:1,price:5.00},op:+U}",
                        "{data:{id:1,price:5.00},op:-U}",
                        "{data:{id:1,price:0.00},op:+U}",
                        "{data:{id:1,price:0.00},op:-D}");
        assertThat(valuesOf("changelog", 2)).containsExactly("{data:{id:2,price:0.00},op:+I}");
        assertThat(valuesOf("flink", 1))
                .hasSize(6)
                .startsWith(
                        "{before:null,after:{id:1,price:300.00},op:c}",
                        "{before:{id:1,price:300.00},after:null,op:d}",
                        "{before:null,after:{id:1,price:5.00},op:c}");
        assertThat(valuesOf("full", 1))
                .map(value -> value.replaceFirst(",ts_ms.*", ""))
                .hasSize(3)
                .endsWith(
                        "{before:{id:1,price:300.00},after:{id:1,price:5.00},op:u",
                        "{before:{id:1,price:5.00},after:null,op:d");
        // K5: no tombstone before an update, though it stands behind a WHERE.
        assertThat(valuesOf("upsert", 1)).containsExactly("{id:1,price:300.00}", "{id:1,price:5.00}", "null");
        assertThat(servers.messages("keyless", 7))
                .allMatch(message -> message.partition() == 0 && message.key() == null);

        Config keyed = configOf("flink");
        assertThat(keyed.get("cleanup.policy").value()).isEqualTo("compact");
        assertThat(keyed.get("min.compaction.lag.ms").value()).isEqualTo("604800000");
        assertThat(configOf("keyless").get("cleanup.policy").value()).isEqualTo("delete");
    }

    @Test
    void waitsForATopicAndReadsItFromTheStart() throws Exception {
        servers.sql("CREATE TABLE sums (k VARCHAR(8) PRIMARY KEY, n BIGINT)");
        ServiceProcess service = servers.processes()
                .service()
                .script(
                        "sums.sql",
                        Scripts.topic("events", "k STRING, n BIGINT", "json", "'properties.group.id' = 'new'")
                                + Scripts.target("sums", "k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED")
                                + "INSERT INTO sums SELECT k, SUM(n) FROM events GROUP BY k;")
                .start()
                .await("RECOVERING");
        assertThat(service.status().at("/error/message").asText())
                .contains("waiting for the topic " + servers.topic("events"));

        servers.kafka.create(servers.topic("events"), 2);
        servers.kafka.write(servers.topic("events"), "k", "{\"k\":\"a\",\"n\":1}", "{\"k\":\"a\",\"n\":2}");
        servers.awaitRows("SELECT * FROM ${DB}.sums", List.of(List.of("a", "3")));
        service.await("STREAMING");
        assertThat(service.status()
                        .at("/counts/topics")
                        .path(servers.topic("events"))
                        .asInt())
                .isEqualTo(2);
        assertThat(service.status().at("/counts/sinks/sums").asInt()).isPositive();
        RestAssured.get(service.url() + "/q/metrics")
                .then()
                .body(containsString(
                        "tailrace_kafka_lag_records{pipeline=\"sums\",topic=\"" + servers.topic("events")));

        servers.kafka.write(servers.topic("events"), "k", "{oops");
        assertThat(service.await("FAILED").status().at("/error/code").asText()).isEqualTo("RECORD_UNREADABLE");
        RestAssured.post(service.url() + "/pipeline/savepoints")
                .then()
                .statusCode(409)
                .body("code", equalTo("NOT_RUNNING"));
    }

    private List<String> valuesOf(String topic, int id) {
        return servers.kafka.read(servers.topic(topic)).stream()
                .filter(message -> message.key().equals("{\"id\":" + id + "}"))
                .map(message -> String.valueOf(message.value()).replace("\"", ""))
                .toList();
    }

    private Config configOf(String topic) throws Exception {
        try (Admin admin = servers.kafka.admin()) {
            return Iterables.getOnlyElement(
                    admin.describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, servers.topic(topic))))
                            .all()
                            .get()
                            .values());
        }
    }
}
