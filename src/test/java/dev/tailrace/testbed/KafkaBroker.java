package dev.tailrace.testbed;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;

/** One process of a {@link Kafka}. */
public final class KafkaBroker {
    /**
     * What the brokers have in common.
     *
     * @param classPath the name of a dependency list
     */
    record Cluster(
            String classPath, int size, List<String> javaOptions, List<String> settings, Uuid id, int controllerPort) {
        static Cluster of(String classPath, int size, List<String> javaOptions, String... settings) {
            return new Cluster(classPath, size, javaOptions, List.of(settings), Uuid.randomUuid(), Scratch.freePort());
        }
    }

    /** In a setting, these stand for the usual listeners. */
    public static final String OWN_LISTENER = "{own}";

    public static final String CONTROLLER = "{controller}";

    private final Scratch scratch;
    private final Path data;
    private final int port = Scratch.freePort();
    private final List<String> command = new ArrayList<>();
    private Child process;

    KafkaBroker(Scratch scratch, Cluster cluster, int id, Path data) throws IOException {
        this.scratch = scratch;
        this.data = data;
        Path home = scratch.directory("kafka");
        Path configuration = Files.writeString(
                home.resolve("server.properties"),
                """
                process.roles=broker%5$s
                node.id=%4$d
                listeners=PLAINTEXT://127.0.0.1:%1$d%6$s
                advertised.listeners=PLAINTEXT://127.0.0.1:%1$d
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
                controller.quorum.voters=1@127.0.0.1:%2$d
                log.dirs=%3$s
                num.partitions=6
                auto.create.topics.enable=false
                offsets.topic.replication.factor=%7$d
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=%7$d
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                group.initial.rebalance.delay.ms=0
                log.cleaner.dedupe.buffer.size=16777216
                log.cleaner.backoff.ms=500
                transaction.abort.timed.out.transaction.cleanup.interval.ms=500
                """.formatted(
                                        port,
                                        cluster.controllerPort(),
                                        data,
                                        id,
                                        id == 1 ? ",controller" : "",
                                        id == 1 ? ",CONTROLLER://127.0.0.1:" + cluster.controllerPort() : "",
                                        cluster.size())
                        + String.join("\n", cluster.settings())
                                .replace(OWN_LISTENER, "PLAINTEXT://" + address())
                                .replace(CONTROLLER, "CONTROLLER://127.0.0.1:" + cluster.controllerPort()));
        String classPath = Checkout.classPath(cluster.classPath());
        command.addAll(List.of(
                Checkout.JAVA,
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + home,
                "-cp",
                // For TopicPolicy.
                classPath + File.pathSeparator + Checkout.ROOT.resolve("target/test-classes")));
        command.addAll(cluster.javaOptions());
        List<String> format = new ArrayList<>(command);
        format.addAll(List.of(
                "kafka.tools.StorageTool", "format", "--cluster-id=" + cluster.id(), "--config=" + configuration));
        if (PathUtils.isEmptyDirectory(data)) {
            Child.run(format);
        }
        command.addAll(List.of("kafka.Kafka", configuration.toString()));
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    /** Its port still takes connections, and nothing answers. */
    public void freeze() throws IOException {
        Child.run(List.of("sh", "-c", "kill -STOP " + process.handle().pid()));
    }

    public void thaw() throws IOException {
        Child.run(List.of("sh", "-c", "kill -CONT " + process.handle().pid()));
    }

    public void stop() {
        process.terminate();
    }

    public void kill() {
        process.kill();
    }

    void wipe() throws IOException {
        try (Stream<Path> entries = Files.list(data)) {
            for (Path entry : entries.toList()) {
                if (!entry.getFileName()
                        .toString()
                        .matches("__cluster_metadata-0|meta.properties|bootstrap.checkpoint")) {
                    MoreFiles.deleteRecursively(entry, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            }
        }
    }

    void launch() throws IOException {
        if (process == null || !process.handle().isAlive()) {
            process = scratch.start(new ProcessBuilder(command));
        }
    }

    void awaitCluster(int size) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
            process.await(
                    "Kafka answers",
                    Duration.ofMinutes(2),
                    () -> admin.describeCluster()
                                    .nodes()
                                    .get(1, TimeUnit.SECONDS)
                                    .size()
                            == size);
        }
    }
}
