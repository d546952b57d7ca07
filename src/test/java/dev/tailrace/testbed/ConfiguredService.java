package dev.tailrace.testbed;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What does not depend on where a service runs. */
public abstract class ConfiguredService<S extends ConfiguredService<S>> implements Service {
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

    final Map<String, String> environment = new HashMap<>();
    private final Path home;
    private Path script;

    ConfiguredService(Path home) {
        this.home = home;
        environment.put("TAILRACE_STATE_DIR", stateDirectory().toString());
    }

    /** With the other's settings, script and state. */
    ConfiguredService(ConfiguredService<?> other) {
        this.home = other.home;
        this.script = other.script;
        environment.putAll(other.environment);
    }

    abstract S self();

    @Override
    public final S with(String variable, String value) {
        environment.put(variable, value);
        return self();
    }

    @Override
    public final S on(MySql mysql, Kafka kafka) {
        Map.of(
                        "MYSQL_HOST",
                        MySql.HOST,
                        "MYSQL_PORT",
                        String.valueOf(mysql.port()),
                        "MYSQL_USER",
                        MySql.USER,
                        "MYSQL_PASSWORD",
                        MySql.PASSWORD,
                        "KAFKA_SERVERS",
                        kafka.servers())
                .forEach((name, value) -> with(name, value).with("TAILRACE_" + name, value));
        return self();
    }

    @Override
    public final S script(Path file) {
        script = file;
        return self();
    }

    @Override
    public final S script(String name, String text) throws IOException {
        Files.writeString(home.resolve(name), text);
        return script(Path.of(name));
    }

    @Override
    public final S example(String name) {
        return script(Checkout.ROOT.resolve("examples").resolve(name));
    }

    /** Relative to {@link #home()}; empty in table mode. */
    final Optional<Path> scriptFile() {
        return Optional.ofNullable(script);
    }

    @Override
    public final S await(String state) {
        await("the pipeline is " + state, () -> {
            String current = status().path("state").asText();
            checkState(!current.equals("FAILED") || state.equals("FAILED"), "the pipeline failed");
            return current.equals(state);
        });
        return self();
    }

    @Override
    public final List<String> sql() throws IOException {
        Outcome batch = batch();
        checkState(
                batch.exitCode() == 0
                        && batch.output().lines().allMatch(line -> line.matches("\\{.*|.*\\[WARNING]|  fix: .*")),
                "%s",
                batch.output());
        return batch.output().lines().filter(line -> line.startsWith("{")).toList();
    }

    /** Its working directory. */
    public final Path home() {
        return home;
    }

    @Override
    public final Path stateDirectory() {
        return home.resolve("state");
    }
}
