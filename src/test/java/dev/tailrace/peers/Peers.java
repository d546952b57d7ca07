package dev.tailrace.peers;

import com.google.common.collect.Lists;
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
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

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

    /** Prints a row for each message. */
    public static Child connect(
            Scratch scratch, List<ConsumerRecord<String, String>> messages, List<String> javaOptions)
            throws IOException {
        Path file = Files.write(
                scratch.directory("connect").resolve("messages"),
                Lists.transform(messages, message -> message.key() + "\t" + message.value()));
        return start(scratch, ConnectMain.class, Checkout.classPath("debezium"), javaOptions, file);
    }

    public static Child stockFlink(Scratch scratch, String script, List<String> javaOptions) throws IOException {
        Path file = Files.writeString(scratch.directory("flink").resolve("job.sql"), script);
        return start(
                scratch,
                StockFlinkMain.class,
                Checkout.classPath("flink")
                        + File.pathSeparator
                        + Checkout.classPath("flink-cdc-guava")
                        + (script.contains("'parquet'") ? File.pathSeparator + Checkout.classPath("flink-files") : ""),
                javaOptions,
                file);
    }

    /** Writes each Hudi table's rows to a file beside it. */
    public static Child spark(Scratch scratch, List<Path> tables) throws IOException {
        Path home = scratch.directory("spark");
        ProcessBuilder process = new ProcessBuilder(
                        Checkout.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + home,
                        "-Duser.timezone=UTC",
                        "-Dspark.master=local[1]",
                        "-Dspark.ui.enabled=false",
                        "-Dspark.driver.host=127.0.0.1",
                        "-Dspark.driver.bindAddress=127.0.0.1",
                        "-Dspark.serializer=org.apache.spark.serializer.KryoSerializer",
                        "-Dspark.sql.extensions=org.apache.spark.sql.hudi.HoodieSparkSessionExtension")
                .directory(home.toFile());
        Stream.of(
                        "java.lang",
                        "java.lang.invoke",
                        "java.net",
                        "java.nio",
                        "java.util",
                        "sun.nio.ch",
                        "sun.util.calendar")
                .forEach(open -> process.command().add("--add-opens=java.base/" + open + "=ALL-UNNAMED"));
        process.command()
                .addAll(List.of(
                        "-cp",
                        Checkout.ROOT.resolve("target/test-classes") + File.pathSeparator + Checkout.classPath("spark"),
                        SparkMain.class.getName()));
        tables.forEach(table -> process.command().add(table.toString()));
        process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return scratch.start(process);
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
