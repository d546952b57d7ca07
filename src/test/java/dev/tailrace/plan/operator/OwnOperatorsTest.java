package dev.tailrace.plan.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.pipeline.Definition;
import dev.tailrace.plan.Plan;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class OwnOperatorsTest {
    private static final String TABLES =
            table("orders", "customer INT, product INT, cents BIGINT") + table("customers", "region INT");
    private static final String JOINED = " FROM orders o JOIN customers c ON o.customer = c.id";

    @TempDir
    Path directory;

    @Test
    void rowsAreNotSummedBelowAJoinByMoreThanItsKey() throws IOException {
        assertThat(operators("SELECT product, region, SUM(cents)" + JOINED + " GROUP BY product, region"))
                .containsExactlyInAnyOrder("Normalize", "Normalize", "Join", "Aggregate", "PairChanges");
    }

    @Test
    void aResultIsCopiedUnlessItsKeyIsProven() throws IOException {
        String insert =
                "CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, region INT) WITH ('connector' = 'blackhole');"
                        + "INSERT INTO wide SELECT CAST(o.id AS INT), region" + JOINED;

        assertThat(operators(insert)).contains("PairChanges");
        assertThat(operators(insert.replace("c.id", "c.region"))).contains("Materialize");
        assertThat(operators("SET table.exec.state.ttl = 1d;" + insert)).contains("Materialize");
    }

    @Test
    void optionsForFlinksOperatorsChangeNothing() throws IOException {
        String query = "SELECT region, COUNT(DISTINCT product)" + JOINED + " GROUP BY region";
        assertThat(operators("""
                        SET table.exec.mini-batch.enabled = true;
                        SET table.exec.mini-batch.allow-latency = 5s;
                        SET table.exec.mini-batch.size = 100;
                        SET table.optimizer.distinct-agg.split.enabled = true;
                        """ + query)).contains("Join", "Aggregate").isEqualTo(operators(query));
    }

    @Test
    void aBacklogSlowsOnlyTheDefaultInterval() throws IOException {
        String query = "SELECT * FROM orders";
        assertThat(plan(query).options().getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG))
                .contains(Duration.ofSeconds(5));
        assertThat(plan("SET execution.checkpointing.interval = 1s;" + query)
                        .options()
                        .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG))
                .isEmpty();
    }

    private List<String> operators(String statements) throws IOException {
        return plan(statements).graph().getStreamNodes().stream()
                .filter(node -> node.getStatePartitioners().length > 0)
                .map(StreamNode::getOperatorName)
                .sorted()
                .toList();
    }

    private Plan plan(String statements) throws IOException {
        return Definition.load(
                        new Environment(Map.of()),
                        Optional.of(Files.writeString(directory.resolve("s.sql"), TABLES + statements)))
                .plan();
    }

    private static String table(String name, String columns) {
        return """
                CREATE TABLE %s (id INT, %s, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'kafka', 'topic' = '%1$s',
                  'properties.bootstrap.servers' = '127.0.0.1:9', 'format' = 'debezium-json');
                """.formatted(name, columns);
    }
}
