package dev.tailrace.testbed;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The packaged service, started through {@code ./tailrace} as a user would. It can be started again and again. */
public final class ServiceProcess {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

    private final Scratch scratch;
    private final Path home;
    private final int port = Scratch.freePort();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> script = new ArrayList<>();
    private List<String> launcher = List.of(Checkout.LAUNCHER);
    private Child process;

    public ServiceProcess(Scratch scratch) throws IOException {
        Checkout.prepareLauncher();
        this.scratch = scratch;
        this.home = scratch.directory("service");
        with("TAILRACE_HTTP_PORT", String.valueOf(port))
                .with("TAILRACE_STATE_DIR", stateDirectory().toString());
    }

    public ServiceProcess with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Names the servers, both as table mode's settings and as the variables that our scripts use. */
    public ServiceProcess on(MySql mysql, Kafka kafka) {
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
        return this;
    }

    public ServiceProcess launcher(List<String> command) {
        launcher = command;
        return this;
    }

    public ServiceProcess script(Path file) {
        script.clear();
        script.add(file.toString());
        return this;
    }

    public ServiceProcess script(String name, String text) throws IOException {
        Files.writeString(home.resolve(name), text);
        return script(Path.of(name));
    }

    public ServiceProcess example(String name) {
        return script(Checkout.ROOT.resolve("examples").resolve(name));
    }

    /** Runs the script as a batch, and returns the rows that it prints. */
    public List<String> sql() throws IOException {
        Child batch = command("sql", "--format", "json");
        checkState(
                batch.exitCode() == 0
                        && batch.output().lines().allMatch(line -> line.matches("\\{.*|.*\\[WARNING]|  fix: .*")),
                "%s",
                batch.output());
        return batch.output().lines().filter(line -> line.startsWith("{")).toList();
    }

    public ServiceProcess start() throws IOException {
        process = command("run");
        return this;
    }

    /** Starts any command with this service's settings and script. */
    public Child command(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(launcher)).directory(home.toFile());
        builder.command().addAll(List.of(command));
        builder.command().addAll(script);
        builder.environment().keySet().removeIf(name -> name.startsWith("TAILRACE_"));
        builder.environment().putAll(environment);
        return scratch.start(builder);
    }

    public Child process() {
        return process;
    }

    /** Its working directory. */
    public Path home() {
        return home;
    }

    public int port() {
        return port;
    }

    public Path stateDirectory() {
        return home.resolve("state");
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public JsonNode status() throws IOException, InterruptedException {
        return call("GET", "/pipeline");
    }

    public JsonNode call(String method, String path) throws IOException, InterruptedException {
        return JSON.readTree(send(method, path).body());
    }

    public String text(String path) throws IOException, InterruptedException {
        return send("GET", path).body();
    }

    /** A POST, followed for as long as it is under way. */
    public JsonNode callToTheEnd(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = send("POST", path);
        String location = response.headers().firstValue("Location").orElse(path);
        while (response.statusCode() == HttpURLConnection.HTTP_ACCEPTED) {
            Await.sleep(Duration.ofMillis(200));
            response = send("GET", URI.create(location).getPath());
        }
        return JSON.readTree(response.body());
    }

    /** Null lifts the limit. */
    public void limit(Integer rowsPerSecond) throws IOException, InterruptedException {
        send(
                "/pipeline/rate-limit",
                HttpRequest.newBuilder()
                        .header("Content-Type", "application/json")
                        .PUT(HttpRequest.BodyPublishers.ofString("{\"rowsPerSecond\":" + rowsPerSecond + "}")));
    }

    private HttpResponse<String> send(String method, String path) throws IOException, InterruptedException {
        return send(path, HttpRequest.newBuilder().method(method, HttpRequest.BodyPublishers.noBody()));
    }

    private HttpResponse<String> send(String path, HttpRequest.Builder request)
            throws IOException, InterruptedException {
        request.uri(URI.create(url() + path));
        if (environment.containsKey("TAILRACE_CONTROL_TOKEN")) {
            request.header("Authorization", "Bearer " + environment.get("TAILRACE_CONTROL_TOKEN"));
        }
        HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw new IOException(path + " answered " + response.statusCode() + ": " + response.body());
        }
        return response;
    }

    /** Waits for a state, and gives up at once on a FAILED that was not asked for. */
    public ServiceProcess await(String state) {
        process.await("the pipeline is " + state, PATIENCE, () -> {
            String current = status().path("state").asText();
            checkState(!current.equals("FAILED") || state.equals("FAILED"), "the pipeline failed");
            return current.equals(state);
        });
        return this;
    }

    public ServiceProcess pause() throws IOException, InterruptedException {
        call("POST", "/pipeline/pause");
        return this;
    }

    public ServiceProcess resume() throws IOException, InterruptedException {
        call("POST", "/pipeline/resume");
        return this;
    }
}
