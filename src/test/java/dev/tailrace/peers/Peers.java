package dev.tailrace.peers;

import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Starts the programs that this one is compared with, each on its own libraries. */
public final class Peers {
    private Peers() {}

    /** The state directory holds its offsets and schema history. */
    public static Child debezium(
            Scratch scratch,
            MySql mysql,
            Kafka kafka,
            Path state,
            Map<String, String> settings,
            List<String> javaOptions)
            throws IOException {
        Properties properties = new Properties();
        properties.putAll(Map.ofEntries(
                Map.entry("name", "peer"),
                Map.entry("topic.prefix", "peer"),
                Map.entry("connector.class", "io.debezium.connector.mysql.MySqlConnector"),
                Map.entry("database.hostname", MySql.HOST),
                Map.entry("database.port", String.valueOf(mysql.port())),
                Map.entry("database.user", "root"),
                Map.entry("database.password", ""),
                Map.entry("database.server.id", "5401"),
                Map.entry("driver.connectionTimeZone", "Europe/Oslo"),
                Map.entry("include.schema.changes", "false"),
                Map.entry(
                        "offset.storage.file.filename", state.resolve("offsets").toString()),
                Map.entry("schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory"),
                Map.entry(
                        "schema.history.internal.file.filename",
                        state.resolve("history").toString()),
                Map.entry("schema.history.internal.store.only.captured.tables.ddl", "true"),
                Map.entry("producer.bootstrap.servers", kafka.servers())));
        properties.putAll(settings);
        Path file = state.resolve("settings");
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, null);
        }
        return start(scratch, DebeziumMain.class, Checkout.classPath("debezium"), javaOptions, file);
    }

    public static Child stockFlink(Scratch scratch, String script, List<String> javaOptions) throws IOException {
        Path file = Files.writeString(scratch.directory("flink").resolve("job.sql"), script);
        return start(
                scratch,
                StockFlinkMain.class,
                Checkout.classPath("flink") + File.pathSeparator + Checkout.classPath("flink-cdc-guava"),
                javaOptions,
                file);
    }

    private static Child start(
            Scratch scratch, Class<?> main, String classPath, List<String> javaOptions, Path argument)
            throws IOException {
        ProcessBuilder process = new ProcessBuilder(
                Checkout.JAVA,
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + argument.getParent(),
                "-cp",
                Checkout.ROOT.resolve("target/test-classes") + File.pathSeparator + classPath);
        process.command().addAll(javaOptions);
        process.command().addAll(List.of(main.getName(), argument.toString()));
        return scratch.start(process);
    }
}
