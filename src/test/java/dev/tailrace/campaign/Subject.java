package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testbed.Child;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.ServiceProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One service of the campaign, through all its processes. */
final class Subject {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final String name;
    private final ServiceProcess service;
    private final SmallDisk disk;
    private final Path state;
    private final List<String> forcedStops = new ArrayList<>();
    private final List<Child> processes = new ArrayList<>();

    Subject(String name, ServiceProcess service, SmallDisk disk) {
        this.name = name;
        this.service = service.launcher(disk.launcher()).with("TAILRACE_STATE_DIR", disk.inside(name));
        this.disk = disk;
        this.state = disk.outside(name);
    }

    ServiceProcess service() {
        return service;
    }

    Path stateDirectory() {
        return state;
    }

    void start() throws IOException {
        processes.add(service.start().process());
    }

    void killAndStart() throws IOException {
        checkState(
                service.process().handle().isAlive(),
                "%s ended by itself:\n%s",
                name,
                service.process().output());
        service.process().kill();
        start();
    }

    Subject streaming() {
        service.await("STREAMING");
        return this;
    }

    /** Waits for two more checkpoints, since a service may say that it streams before it has noticed the last fault. */
    Subject committing() throws IOException, InterruptedException {
        long last = streaming().checkpoint();
        service.await("it commits", () -> checkpoint() > last + 1);
        return streaming();
    }

    /** The same pipeline with a state of its own, which spells MySQL's host in another way. */
    Child startTwin() throws IOException {
        placeAt(name + "-twin-" + UUID.randomUUID(), Scratch.freePort(), "localhost");
        try {
            return service.command("run");
        } finally {
            placeAt(name, service.port(), MySql.HOST);
        }
    }

    /** For a fault that only a person can cure. */
    void mustStopWith(String code) throws IOException, InterruptedException {
        JsonNode error = in("FAILED").service.status().path("error");
        checkState(error.path("code").asText().equals(code), "%s stopped with %s", name, error);
        forcedStops.add(code);
    }

    /** Its stack traces, and its stops other than those that it had to make. */
    List<String> alarms() {
        List<String> alarms = log().filter(line -> line.matches(".* FAILED\\b.*|\tat .*"))
                .collect(Collectors.toCollection(ArrayList::new));
        for (String code : forcedStops) {
            alarms.stream()
                    .filter(line -> line.endsWith("[" + code + "]"))
                    .findFirst()
                    .ifPresent(alarms::remove);
        }
        return alarms;
    }

    /** Waits until it is in one of the states. */
    Subject in(String... states) {
        service.process()
                .await(
                        name + " is one of " + List.of(states),
                        PATIENCE,
                        () -> Set.of(states)
                                .contains(service.status().path("state").asText()));
        return this;
    }

    Stream<String> log() {
        return processes.stream().flatMap(process -> process.output().lines());
    }

    @Override
    public String toString() {
        return name;
    }

    private long checkpoint() throws IOException, InterruptedException {
        return service.status().at("/lastCheckpoint/id").asLong();
    }

    private void placeAt(String directory, int httpPort, String mysqlHost) {
        service.with("TAILRACE_STATE_DIR", disk.inside(directory))
                .with("TAILRACE_HTTP_PORT", String.valueOf(httpPort))
                .with("MYSQL_HOST", mysqlHost)
                .with("TAILRACE_MYSQL_HOST", mysqlHost);
    }
}
