package dev.tailrace.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.problem.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SettingsReaderTest {
    private final Map<String, String> values = new LinkedHashMap<>(Map.of(
            "TAILRACE_TABLE",
            "shop.orders",
            "TAILRACE_MYSQL_HOST",
            "127.0.0.1",
            "TAILRACE_MYSQL_USER",
            "u",
            "TAILRACE_KAFKA_SERVERS",
            "127.0.0.1:9092"));

    @Test
    void hasTheDocumentedDefaults() {
        Settings settings = read();
        assertThat(settings.name()).isEqualTo("shop.orders");
        assertThat(settings.stateDirectory())
                .isEqualTo(Path.of("state/shop.orders").toAbsolutePath());
        assertThat(settings.http()).hasToString("http://127.0.0.1:8080");
        assertThat(table().topic()).isEqualTo("shop.orders");
        assertThat(table().format()).isEqualTo("debezium-json");
        assertThat(table().sourceOptions()).containsEntry("port", "3306").containsEntry("scan.startup.mode", "initial");
    }

    @Test
    void aScriptNamesItsPipelineAndNeedsNoSettings() {
        assertThat(SettingsReader.read(
                                new Environment(Map.of()), Optional.of(Path.of("jobs/totals.sql")), new Secrets())
                        .name())
                .isEqualTo("totals");
    }

    @ParameterizedTest
    @CsvSource({
        "flink, http://flink:8081",
        "job_manager:9000, http://job_manager:9000",
        "http://127.0.0.1:8081/#/overview, http://127.0.0.1:8081",
        "https://yarn/proxy/application_1_2/, https://yarn:443/proxy/application_1_2",
        "'[::1]:8081', 'http://[::1]:8081'"
    })
    void takesAClusterAddressAsPeoplePasteIt(String written, String meant) {
        values.putAll(Map.of("TAILRACE_FLINK_CLUSTER", written, "TAILRACE_CHECKPOINT_DIR", "/shared"));
        assertThat(read().cluster().orElseThrow()).hasToString(meant);
    }

    @ParameterizedTest
    @CsvSource({
        "/shared/, file:///shared",
        "file:///shared, file:///shared",
        "file:/shared, file:///shared",
        "hdfs://nn:8020/state/, hdfs://nn:8020/state"
    })
    void givesEachPipelineACheckpointDirectoryOfItsOwn(String written, String root) {
        values.put("TAILRACE_CHECKPOINT_DIR", written);
        assertThat(read().checkpointDirectory()).contains(root + "/shop.orders");
    }

    @Test
    void aClusterOnOtherMachinesNeedsSharedStorage() {
        values.put("TAILRACE_FLINK_CLUSTER", "flink");
        assertThatThrownBy(this::read).hasMessageContaining("TAILRACE_CHECKPOINT_DIR is not set");
    }

    @Test
    void refusesAnObjectStoreAndAnAddressWithAPassword() {
        values.putAll(
                Map.of("TAILRACE_CHECKPOINT_DIR", "s3://bucket", "TAILRACE_FLINK_CLUSTER", "http://me:hidden@flink"));
        assertThatThrownBy(this::read)
                .hasMessageContainingAll("atomic renames", "REST address")
                .hasMessageNotContaining("hidden");
    }

    @Test
    void reportsEveryProblemAtOnce() {
        values.remove("TAILRACE_MYSQL_USER");
        values.putAll(Map.of(
                "TAILRACE_MYSQL_PASWORD",
                "x",
                "TAILRACE_HTTP_PORT",
                "eighty",
                "TAILRACE_KAFKA_FORMAT",
                "avro",
                "TAILRACE_TABLE",
                "orders"));
        assertThatThrownBy(this::read)
                .hasMessageContainingAll(
                        "TAILRACE_MYSQL_PASWORD is not a setting",
                        "the nearest setting is TAILRACE_MYSQL_PASSWORD",
                        "TAILRACE_MYSQL_USER is not set",
                        "TAILRACE_HTTP_PORT is 'eighty'",
                        "TAILRACE_KAFKA_FORMAT is 'avro'",
                        "TAILRACE_TABLE is 'orders'");
    }

    @Test
    void completesANameThatWasCutShort() {
        values.put("TAILRACE_MYSQL_PASS", "x");

        assertThatThrownBy(this::read).hasMessageContaining("the nearest setting is TAILRACE_MYSQL_PASSWORD");
    }

    @Test
    void kubernetesServiceLinksAreNotSettings() {
        values.putAll(Map.of(
                "TAILRACE_ORDERS_PORT",
                "tcp://127.0.0.2:8080",
                "TAILRACE_ORDERS_SERVICE_HOST",
                "127.0.0.2",
                "TAILRACE_SERVICE_PORT_HTTP",
                "8080",
                "TAILRACE_ORDERS_PORT_8080_TCP_ADDR",
                "127.0.0.2",
                "TAILRACE_MYSQL_PORT",
                "tcp://127.0.0.3:3307"));
        assertThat(table().sourceOptions()).containsEntry("port", "3306");
    }

    @Test
    void secretsComeFromFilesWithoutTheirLineBreak(@TempDir Path directory) throws IOException {
        String file =
                Files.writeString(directory.resolve("secret"), " p${a}ss \r\n").toString();
        values.putAll(
                Map.of("TAILRACE_MYSQL_PASSWORD_FILE", file, "TAILRACE_KAFKA_PROPERTIES_SASL_JAAS_CONFIG_FILE", file));
        assertThat(table().sourceOptions()).containsEntry("password", " p${a}ss ");
        assertThat(read().kafkaProperties()).isEqualTo(Map.of("sasl.jaas.config", " p${a}ss "));
    }

    @Test
    void takesThePropertyFormToo() {
        values.putAll(Map.of("tailrace.state-dir", "/data", "tailrace.flink.options.pipeline.object-reuse", "false"));
        assertThat(read().stateDirectory()).isEqualTo(Path.of("/data"));
        assertThat(read().flinkOptions()).isEqualTo(Map.of("pipeline.object-reuse", "false"));
    }

    @Test
    void aNameCannotLeaveTheStateFolder() {
        values.put("TAILRACE_NAME", "../x");
        assertThat(read().stateDirectory().getParent())
                .isEqualTo(Path.of("state").toAbsolutePath());
    }

    private Settings.Table table() {
        return read().table().orElseThrow();
    }

    private Settings read() {
        return SettingsReader.read(new Environment(values), Optional.empty(), new Secrets());
    }
}
