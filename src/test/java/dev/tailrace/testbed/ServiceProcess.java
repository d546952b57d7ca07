package dev.tailrace.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The packaged service, started through {@code ./tailrace} as a user would. */
public final class ServiceProcess extends ConfiguredService<ServiceProcess> {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Scratch scratch;
    private final int port = Scratch.freePort();
    private List<String> launcher = List.of(Checkout.LAUNCHER);
    private Child process;

    public ServiceProcess(Scratch scratch) throws IOException {
        super(scratch.directory("service"));
        Checkout.prepareLauncher();
        this.scratch = scratch;
        with("TAILRACE_HTTP_PORT", String.valueOf(port));
    }

    @Override
    ServiceProcess self() {
        return this;
    }

    public ServiceProcess launcher(List<String> command) {
        launcher = command;
        return this;
    }

    @Override
    public ServiceProcess start() throws IOException {
        process = command("run");
        return this;
    }

    /** Starts any command with this service's settings and script. */
    public Child command(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(launcher)).directory(home().toFile());
        builder.command().addAll(List.of(command));
        scriptFile().ifPresent(script -> builder.command().add(script.toString()));
        builder.environment().keySet().removeIf(name -> name.startsWith("TAILRACE_"));
        builder.environment().putAll(environment);
        return scratch.start(builder);
    }

    /** The same pipeline on the same state, for the starts that no kill will end. Only one of the two can run at a time. */
    public InProcessService inProcess() {
        return new InProcessService(scratch, this);
    }

    public Child process() {
        return process;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    @Override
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

    @Override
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

    @Override
    public void await(String what, Callable<Boolean> condition) {
        process.await(what, PATIENCE, condition);
    }

    @Override
    public String savepoint() throws IOException, InterruptedException {
        return callToTheEnd("/pipeline/savepoints").path("path").asText();
    }

    @Override
    public JsonNode verify() throws IOException, InterruptedException {
        return callToTheEnd("/pipeline/verify");
    }

    @Override
    public JsonNode repair() throws IOException, InterruptedException {
        return callToTheEnd("/pipeline/repair");
    }

    @Override
    public JsonNode view(String name) throws IOException, InterruptedException {
        return call("GET", "/views/" + name);
    }

    @Override
    public void stop() {
        process.terminate();
    }

    @Override
    public String log() {
        return process.output();
    }

    @Override
    public Outcome runToItsEnd() throws IOException {
        return outcome("run");
    }

    @Override
    public Outcome check() throws IOException {
        return outcome("check");
    }

    @Override
    public Outcome batch() throws IOException {
        return outcome("sql", "--format", "json");
    }

    private Outcome outcome(String... command) throws IOException {
        Child child = command(command);
        return new Outcome(child.exitCode(), child.output());
    }

    @Override
    public ServiceProcess pause() throws IOException, InterruptedException {
        call("POST", "/pipeline/pause");
        return this;
    }

    @Override
    public ServiceProcess resume() throws IOException, InterruptedException {
        call("POST", "/pipeline/resume");
        return this;
    }
}
