package dev.tailrace.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.connector.io.SecretNames;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaSecrets;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.InstantiationUtil;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a cluster is sent, and what is refused for it. */
final class ClusterPlanTest {
    private static final String SECRET = "never-on-a-cluster";
    private static final String JAAS =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"u\" password=\"%s\";";
    private static final String SCRIPT = """
            CREATE TABLE items (id INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1',
              'username' = 'u', 'password' = '${MYSQL_PASSWORD}', 'database-name' = 'shop', 'table-name' = 'items');
            CREATE TABLE topic (id INT, seen AS PROCTIME()) WITH ('connector' = 'kafka', 'topic' = 'items', 'format' = 'debezium-json',
              'properties.bootstrap.servers' = '127.0.0.1:9092', 'properties.sasl.jaas.config' = '%s');
            CREATE TABLE known (id INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'jdbc', 'table-name' = 'known',
              'url' = 'jdbc:mysql://127.0.0.1/shop?user=u&password=${MYSQL_PASSWORD}');
            INSERT INTO topic SELECT * FROM items;
            CREATE TABLE nowhere (id INT) WITH ('connector' = 'blackhole');
            INSERT INTO nowhere SELECT t.id FROM topic AS t JOIN known FOR SYSTEM_TIME AS OF t.seen AS k ON k.id = t.id + 1;
            """.formatted(JAAS.formatted("${KAFKA_PASSWORD}"));

    @TempDir
    Path home;

    @Test
    void theJobHoldsTheNamesOfSecretsAndNotTheirValues() throws IOException {
        assertThat(jobOf(plan(SCRIPT, ""))).contains(SECRET);
        assertThat(jobOf(plan(SCRIPT, "localhost")).contains(SECRET)).isFalse();
        assertThat(jobOf(plan(SCRIPT, "localhost")))
                .contains("MYSQL_PASSWORD", "KAFKA_PASSWORD", "TAILRACE_KAFKA_PROPERTIES_SSL_KEY_PASSWORD");
    }

    @Test
    void kafkasClientsResolveANameFromTheEnvironment() {
        Map<String, String> options = KafkaSecrets.resolvedIn(Map.of(
                "properties.bootstrap.servers",
                "127.0.0.1:9092",
                "properties.sasl.jaas.config",
                JAAS.formatted(SecretNames.reference("PATH"))));
        assertThat(new AdminClientConfig(KafkaOptions.clientProperties(options))
                        .getPassword("sasl.jaas.config")
                        .value())
                .isEqualTo(JAAS.formatted(System.getenv("PATH")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            '${MYSQL_PASSWORD}'         | 'written'                                           | 'password' holds a secret
            ${KAFKA_PASSWORD}           | written                                             | 'properties.sasl.jaas.config' holds a secret
            password=${MYSQL_PASSWORD}  | password=written                                    | 'url' holds a secret
            //127.0.0.1/shop            | //u:written@127.0.0.1/shop                          | 'url' holds a secret
            CREATE TABLE items          | SET 's3.secret' = 'x'; CREATE TABLE items           | 's3.secret' holds a secret
            INSERT INTO topic SELECT    | SELECT                                              | a live view works only with the embedded Flink
            * FROM items                | id + CHAR_LENGTH('${KAFKA_PASSWORD}') FROM items    | named like a secret
            """)
    void refusesWhatWorksOnlyEmbedded(String written, String changed, String refusal) {
        assertThatThrownBy(() -> plan(SCRIPT.replace(written, changed), "localhost"))
                .hasMessageContainingAll(refusal, "CLUSTER_UNSUITABLE")
                .hasMessageNotContaining(SECRET);
    }

    private Plan plan(String script, String cluster) throws IOException {
        Environment environment = new Environment(Map.of(
                "TAILRACE_FLINK_CLUSTER", cluster,
                "TAILRACE_KAFKA_PROPERTIES_SSL_KEY_PASSWORD", SECRET,
                "MYSQL_PASSWORD", SECRET,
                "KAFKA_PASSWORD", SECRET));
        return Definition.load(environment, Optional.of(Files.writeString(home.resolve("job.sql"), script)))
                .plan();
    }

    private static String jobOf(Plan plan) throws IOException {
        return new String(
                InstantiationUtil.serializeObject(plan.jobGraph(new JobID(), Optional.empty(), RunOptions.NONE)),
                ISO_8859_1);
    }
}
