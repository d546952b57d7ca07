package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.RealServers.assertStops;
import static dev.tailrace.acceptance.TargetOwnersIT.assertRefused;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may write a Hive or a Hudi table, and a table that is put back under its writer. */
final class LakeOwnersIT {
    private static final String COLUMNS = "id INT, PRIMARY KEY (id) NOT ENFORCED";
    private static final String SOURCE = Scripts.topic("ticks", "id INT", "json");
    private static final String FILL = "INSERT INTO lake SELECT * FROM ticks;";
    private static final String HUDI = HudiScripts.hudi(COLUMNS, "", "MERGE_ON_READ");
    private static final String HIVE =
            "CREATE TABLE lake (id INT) WITH ('connector' = 'hive', 'path' = '${LAKE}/tickets');";

    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createTopic() throws IOException {
        lake = new Lake(servers);
        servers.kafka.create(servers.topic("ticks"), 1);
    }

    @Test
    void aHudiTableHasOneOwner() throws Exception {
        Service owner = service("owner", HUDI).start().await("STREAMING");
        write(owner, 1);
        assertRefused(service("owner", HUDI).runToItsEnd(), "OUTPUT_OWNED", "another instance");

        Service other = service("other", HUDI);
        String refusal = assertRefused(other.check(), "OUTPUT_OWNED", "the pipeline owner");
        other.with("TAILRACE_TAKE_OVER", refusal.replaceFirst("(?s).*TAILRACE_TAKE_OVER=(\\w+).*", "$1"))
                .start();
        assertStops(owner, "OUTPUT_OWNED", "the pipeline other");
        write(other.await("STREAMING"), 2);
        other.stop();
        assertRefused(service("other", HUDI).check(), "TARGET_AHEAD", "lost its state");
    }

    @Test
    void pipelinesAppendToOneHiveTable() throws Exception {
        List<Service> services =
                List.of(service("one", HIVE).start(), service("two", HIVE).start());
        services.forEach(service -> service.await("STREAMING"));
        servers.kafka.write(servers.topic("ticks"), null, "{\"id\":1}");
        Await.until(
                "both have written",
                RealServers.PATIENCE,
                () -> lake.sql(HIVE + "SELECT * FROM lake;").size() == 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOlderCopyIsNoticedWhileIdle(boolean hudi) throws Exception {
        Service service = service("owner", hudi ? HUDI : HIVE).start().await("STREAMING");
        write(service, 1);
        service.pause();
        PathUtils.copyDirectory(lake.resolve("tickets"), Files.createDirectory(lake.resolve("copy")));
        write(service.resume().await("STREAMING"), 2);

        Files.move(lake.resolve("tickets"), lake.resolve("newest"));
        Files.move(lake.resolve("copy"), lake.resolve("tickets"));
        assertStops(service, "TARGET_BEHIND", "lake");
    }

    private Service service(String name, String table) throws IOException {
        return lake.service().with("TAILRACE_NAME", name).script("job.sql", SOURCE + table + FILL);
    }

    /** Returns when the row is committed. */
    private void write(Service service, int id) throws Exception {
        long before = service.status().at("/counts/sinks/lake").asLong();
        servers.kafka.write(servers.topic("ticks"), null, "{\"id\":" + id + "}");
        service.await(
                "it is read", () -> service.status().at("/counts/sinks/lake").asLong() > before);
        service.pause().resume().await("STREAMING");
    }
}
