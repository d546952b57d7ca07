package dev.tailrace.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import dev.tailrace.problem.Secrets;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The real Flink distribution as a session cluster on loopback ports: a job manager and task managers, each a process. */
public final class FlinkCluster {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Scratch scratch;
    private final Path home;
    private final Map<String, String> environment;
    private final int port = Scratch.freePort();
    private final List<String> classPath = new ArrayList<>();
    private final List<Child> taskManagers = new ArrayList<>();
    private Child jobManager;

    /** The environment is that of all its processes. */
    public FlinkCluster(Scratch scratch, Map<String, String> environment) throws IOException {
        this.scratch = scratch;
        this.home = scratch.directory("flink");
        this.environment = environment;
        Path installed = Conda.install("flink-2.2", "--no-deps", "apache-flink-libraries=2.2")
                .orElseThrow(() ->
                        new IllegalStateException("Flink comes from conda-forge: install micromamba, mamba or conda"));
        try (Stream<Path> files = Files.walk(installed)) {
            files.filter(file -> file.endsWith("pyflink/lib")).forEach(lib -> classPath.add(lib + "/*"));
        }
        // The start scripts, which conda-forge leaves out, would work out the sizes.
        Files.writeString(home.resolve("config.yaml"), """
                rest.address: 127.0.0.1
                rest.bind-address: 127.0.0.1
                rest.port: %d
                jobmanager.rpc.address: 127.0.0.1
                jobmanager.rpc.port: %d
                jobmanager.bind-host: 127.0.0.1
                taskmanager.host: 127.0.0.1
                taskmanager.bind-host: 127.0.0.1
                taskmanager.numberOfTaskSlots: 2
                taskmanager.load-balance.mode: SLOTS
                taskmanager.cpu.cores: 1
                taskmanager.memory.framework.heap.size: 128m
                taskmanager.memory.framework.off-heap.size: 128m
                taskmanager.memory.task.heap.size: 512m
                taskmanager.memory.task.off-heap.size: 0m
                taskmanager.memory.managed.size: 256m
                taskmanager.memory.network.min: 64m
                taskmanager.memory.network.max: 64m
                taskmanager.memory.jvm-metaspace.size: 256m
                taskmanager.memory.jvm-overhead.min: 192m
                taskmanager.memory.jvm-overhead.max: 192m
                heartbeat.interval: 1s
                metrics.fetcher.update-interval: 1s
                io.tmp.dirs: %s
                """.formatted(port, Scratch.freePort(), home));
    }

    /** As HADOOP_CLASSPATH would. */
    public FlinkCluster withHadoop() throws IOException {
        Splitter.on(File.pathSeparator)
                .splitToStream(Checkout.classPath("hdfs"))
                .filter(jar -> jar.matches(".*(hadoop-client-(api|runtime)|commons-logging)[^/]*"))
                .forEach(classPath::add);
        return this;
    }

    public FlinkCluster start(int workers) throws IOException {
        startJobManager();
        for (int worker = 0; worker < workers; worker++) {
            taskManagers.add(launch("taskexecutor.TaskManagerRunner"));
        }
        jobManager.await(
                "the task managers are there",
                PATIENCE,
                () -> get("/overview").path("taskmanagers").asInt() == workers);
        return this;
    }

    public void startJobManager() throws IOException {
        jobManager = launch("entrypoint.StandaloneSessionClusterEntrypoint");
    }

    public Child jobManager() {
        return jobManager;
    }

    public List<Child> taskManagers() {
        return taskManagers;
    }

    public String address() {
        return "http://127.0.0.1:" + port;
    }

    /** The ids of the jobs that have not ended. */
    public List<String> jobs() throws IOException {
        return Streams.stream(get("/jobs").path("jobs"))
                .filter(job -> !job.path("status").asText().matches("FINISHED|FAILED|CANCELED"))
                .map(job -> job.path("id").asText())
                .toList();
    }

    public JsonNode get(String path) throws IOException {
        try (InputStream answer = URI.create(address() + path).toURL().openStream()) {
            return new ObjectMapper().readTree(answer);
        }
    }

    private Child launch(String main) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                Checkout.JAVA,
                "-Xmx640m",
                "-XX:MaxMetaspaceSize=256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + home);
        Stream.of("lang", "net", "nio", "util", "util.concurrent.atomic")
                .forEach(name -> command.command().add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
        command.command()
                .addAll(List.of(
                        "-cp",
                        String.join(File.pathSeparator, classPath),
                        "org.apache.flink.runtime." + main,
                        "--configDir",
                        home.toString()));
        command.environment().keySet().removeIf(Secrets::isSecret);
        command.environment().putAll(environment);
        return scratch.start(command.directory(home.toFile()));
    }
}
