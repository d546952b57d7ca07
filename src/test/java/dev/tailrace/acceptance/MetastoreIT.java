package dev.tailrace.acceptance;

import static dev.tailrace.acceptance.HiveScripts.EVENTS;
import static dev.tailrace.acceptance.HudiScripts.hudi;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The metastore's entries of Hive and Hudi tables. */
final class MetastoreIT {
    @RegisterExtension
    final RealServers servers = new RealServers();

    private Lake lake;

    @BeforeEach
    void createLake() throws IOException {
        lake = new Lake(servers);
    }

    @Test
    @ResourceLock(SharedServers.METASTORE_LOCK)
    void aNewEntryGetsThePartitionsThatAreThere() throws Exception {
        Files.createFile(
                Files.createDirectories(lake.resolve("older/dt=before")).resolve("part-0"));
        lake.service()
                .with("TAILRACE_HIVE_METASTORE", SharedServers.metastore())
                .script("batch.sql", (EVENTS + "INSERT INTO events VALUES (1, 'now');").replace("events", "older"))
                .sql();

        assertThat(partitions("default", "older")).flatMap(Partition::getValues).containsExactly("before", "now");
    }

    @Test
    @ResourceLock(SharedServers.METASTORE_LOCK)
    void aNewColumnReachesTheOlderPartitions() throws Exception {
        String table = hudi(
                "id INT PRIMARY KEY NOT ENFORCED, city STRING",
                "PARTITIONED BY (city)",
                "COPY_ON_WRITE",
                "'hive_sync.enable' = 'true'",
                "'hive_sync.db' = '${DB}'",
                "'hive_sync.table' = 'cities'");
        String wider = table.replace("TABLE lake", "TABLE wider").replace("city STRING", "city STRING, added INT");
        lake.service()
                .with("TAILRACE_HIVE_METASTORE", SharedServers.metastore())
                .script(
                        "batch.sql",
                        table + wider
                                + "INSERT INTO lake VALUES (1, 'oslo'); INSERT INTO wider VALUES (2, 'bergen', 7);")
                .sql();

        assertThat(partitions(servers.database, "cities"))
                .hasSize(2)
                .allSatisfy(partition -> assertThat(partition.getSd().getCols())
                        .map(FieldSchema::getName)
                        .endsWith("id", "added"));
    }

    @Test
    void aMetastoreThatIsAwayIsWaitedFor() throws Exception {
        servers.sql("CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, on_hand INT)");
        Service stream = lake.service()
                .with("TAILRACE_HIVE_METASTORE", "thrift://127.0.0.1:" + Scratch.freePort())
                .example("hive.sql")
                .start()
                .await("RECOVERING");
        assertThat(stream.status().at("/error/code").asText()).isEqualTo("METASTORE_UNREACHABLE");
    }

    private List<Partition> partitions(String database, String table) throws IOException {
        try (Metastore metastore = new Metastore(SharedServers.metastore())) {
            return metastore.partitions(metastore.table(database, table).orElseThrow());
        }
    }
}
