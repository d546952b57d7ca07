package dev.tailrace.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What is wrong from the start ends the process with a few lines. */
final class RefusalsIT {
    private static final String COLUMNS = "id INT, n INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String TABLES = Scripts.captured("t", COLUMNS) + Scripts.target("sums", COLUMNS);

    @RegisterExtension
    final RealServers servers = new RealServers();

    static Stream<Arguments> wrongScripts() {
        return Stream.of(
                arguments("INSERT INTO sums SELECT id,, n FROM t;", "job.sql:3:28: syntax error"),
                arguments("INSERT INTO sums SELECT id, m FROM t;", "job.sql:3:29: Column 'm' not found"),
                arguments(
                        Scripts.captured("u", COLUMNS)
                                + "INSERT INTO sums SELECT t.id, u.n FROM t JOIN u ON t.id = u.id;",
                        "job.sql:3:14: `u` is a second mysql-cdc table"));
    }

    @ParameterizedTest
    @MethodSource("wrongScripts")
    void aWrongScript(String rest, String headline) throws Exception {
        assertThat(refusal(servers.service().script("job.sql", TABLES + rest).runToItsEnd()))
                .startsWith(headline)
                .hasLineCount(4);
    }

    @Test
    void aWrongPassword() throws Exception {
        assertThat(refusal(servers.processes()
                        .tableMode("t")
                        .with("TAILRACE_MYSQL_PASSWORD", "not-this-one")
                        .runToItsEnd()))
                .contains("MYSQL_ACCESS_DENIED")
                .doesNotContain("not-this-one");
    }

    @Test
    void aMistypedSetting() throws Exception {
        assertThat(refusal(servers.processes()
                        .tableMode("t")
                        .with("TAILRACE_KAFKA_TOPICS", "x")
                        .runToItsEnd()))
                .contains("the nearest setting is TAILRACE_KAFKA_TOPIC")
                .hasLineCount(2);
    }

    /** A5. */
    @Test
    void checkReportsEverythingAndChangesNothing() throws Exception {
        servers.sql("CREATE TABLE t (id INT PRIMARY KEY, num INT)", "CREATE TABLE sums (id INT, n INT)");
        ServiceProcess service = servers.processes()
                .service()
                .script(
                        "job.sql",
                        TABLES + Scripts.topic("copy", COLUMNS, "changelog-json")
                                + "INSERT INTO sums SELECT * FROM t; INSERT INTO copy SELECT * FROM t;");
        assertThat(refusal(service.check()))
                .contains(
                        "job.sql:1:27: column `n` is not in MySQL table",
                        "rename it to `num`",
                        "ALTER TABLE `sums` ADD UNIQUE (`id`)");

        servers.sql("ALTER TABLE t RENAME COLUMN num TO n", "ALTER TABLE `sums` ADD UNIQUE (`id`)");
        assertThat(service.command("check").exitCode()).isZero();
        assertThat(service.stateDirectory()).doesNotExist();
        try (Admin admin = servers.kafka.admin()) {
            assertThat(admin.listTopics().names().get()).doesNotContain(servers.topic("copy"));
        }
    }

    private static String refusal(Service.Outcome outcome) {
        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.output()).doesNotContain("\tat ");
        return outcome.output();
    }
}
