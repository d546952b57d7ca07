package dev.tailrace.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A pipeline with its settings, script and state directory, which can be started again and again. It answers with the
 * JSON of the HTTP API, whether it is an {@link InProcessService} or a {@link ServiceProcess}.
 */
public interface Service {
    /** How a command ended, and what it printed. */
    record Outcome(int exitCode, String output) {}

    Service with(String variable, String value);

    /** Names the servers, both as table mode's settings and as the variables that our scripts use. */
    Service on(MySql mysql, Kafka kafka);

    Service script(Path file);

    Service script(String name, String text) throws IOException;

    Service example(String name);

    /** Returns at once. */
    Service start() throws IOException;

    /** Waits for a state, and gives up at once on a FAILED that was not asked for. */
    Service await(String state);

    /** Gives up at once when the service ends, and shows its log. */
    void await(String what, Callable<Boolean> condition);

    JsonNode status() throws IOException, InterruptedException;

    Service pause() throws IOException, InterruptedException;

    Service resume() throws IOException, InterruptedException;

    /** Returns its path. */
    String savepoint() throws IOException, InterruptedException;

    JsonNode verify() throws IOException, InterruptedException;

    JsonNode repair() throws IOException, InterruptedException;

    /** Null lifts the limit. */
    void limit(Integer rowsPerSecond) throws IOException, InterruptedException;

    JsonNode view(String name) throws IOException, InterruptedException;

    /** Commits what is in flight and ends, as on SIGTERM. */
    void stop();

    /** Since the last start. */
    String log();

    /** {@code tailrace run}, where it is expected to end by itself. */
    Outcome runToItsEnd() throws IOException;

    /** {@code tailrace check}. */
    Outcome check() throws IOException;

    /** {@code tailrace sql --format json}. */
    Outcome batch() throws IOException;

    /** Runs the script as a batch that must succeed, and returns the rows that it prints. */
    List<String> sql() throws IOException;

    Path stateDirectory();
}
