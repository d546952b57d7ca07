package dev.tailrace.testbed;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tailrace.http.ViewsResource;
import dev.tailrace.pipeline.BatchScript;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.pipeline.Findings;
import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.StateDirectory;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.reconcile.Reconciler;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** The service's pipeline in this JVM, with no Quarkus around it. It starts in a fraction of a process's time, and cannot be killed. */
public final class InProcessService extends ConfiguredService<InProcessService> {
    private static final ObjectMapper JSON =
            new ObjectMapper().findAndRegisterModules().disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
    private static final Duration POLL = Duration.ofMillis(20);

    private static final String INTERVAL = "TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL";
    private static final String SHORT_INTERVAL = "200ms";

    private record Parts(Pipeline pipeline, Reconciler reconciler) {}

    private final Scratch scratch;
    private Run run;

    /** One start. Its parts never come if the settings, the script or the state are refused. */
    private record Run(InProcessCommand command, CompletableFuture<Parts> parts, CompletableFuture<Void> stopAsked) {
        void stop() {
            stopAsked.complete(null);
            command.outcome();
        }
    }

    public InProcessService(Scratch scratch) throws IOException {
        super(scratch.directory("service"));
        this.scratch = scratch;
        with(INTERVAL, SHORT_INTERVAL);
    }

    InProcessService(Scratch scratch, ServiceProcess process) {
        super(process);
        this.scratch = scratch;
        environment.putIfAbsent(INTERVAL, SHORT_INTERVAL);
    }

    @Override
    InProcessService self() {
        return this;
    }

    @Override
    public InProcessService start() {
        run = launch();
        return this;
    }

    @Override
    public Outcome runToItsEnd() {
        return launch().command().outcome();
    }

    private Run launch() {
        Callable<Definition> loader = loader();
        CompletableFuture<Parts> parts = new CompletableFuture<>();
        CompletableFuture<Void> stopAsked = new CompletableFuture<>();
        InProcessCommand command = new InProcessCommand(home(), out -> {
            Definition definition = loader.call();
            try (StateDirectory directory = StateDirectory.open(definition.paths())) {
                definition.checkSavedState();
                try (Pipeline pipeline = new Pipeline(definition, directory)) {
                    parts.complete(new Parts(pipeline, new Reconciler(pipeline, definition)));
                    pipeline.start().join();
                    stopAsked.join();
                }
            }
            return 0;
        });
        Run launched = new Run(command, parts, stopAsked);
        scratch.onClose(launched::stop);
        return launched;
    }

    /** With the settings as they are now, since a test may change them for the next start. */
    private Callable<Definition> loader() {
        Environment settings = new Environment(environment);
        Optional<Path> script = scriptFile().map(home()::resolve);
        return () -> Definition.load(settings, script);
    }

    @Override
    public void await(String what, Callable<Boolean> condition) {
        try {
            Await.until(what, PATIENCE, POLL, () -> {
                checkState(!run.command().hasEnded(), "the service ended before %s", what);
                return run.parts().isDone() && condition.call();
            });
        } catch (IllegalStateException e) {
            throw new IllegalStateException(e.getMessage() + "\n" + log(), e);
        }
    }

    @Override
    public JsonNode status() throws IOException {
        return json(parts().pipeline().status());
    }

    @Override
    public InProcessService pause() throws IOException, InterruptedException {
        answer(parts().pipeline().pause());
        return this;
    }

    @Override
    public InProcessService resume() throws IOException, InterruptedException {
        answer(parts().pipeline().resume());
        return this;
    }

    @Override
    public String savepoint() throws IOException, InterruptedException {
        return answer(parts().pipeline().savepoint());
    }

    @Override
    public JsonNode verify() throws IOException, InterruptedException {
        return json(answer(parts().reconciler().verify()));
    }

    @Override
    public JsonNode repair() throws IOException, InterruptedException {
        return json(answer(parts().reconciler().repair()));
    }

    @Override
    public void limit(Integer rowsPerSecond) throws IOException, InterruptedException {
        answer(parts().pipeline().limit(rowsPerSecond == null ? 0 : rowsPerSecond));
    }

    @Override
    public JsonNode view(String name) throws IOException {
        try {
            List<String> rows = parts().pipeline().view(name);
            return json(new ViewsResource.View(rows.stream().map(RawValue::new).toList(), rows.size()));
        } catch (ProblemException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void stop() {
        run.stop();
    }

    @Override
    public String log() {
        return run.command().output();
    }

    @Override
    public Outcome check() {
        Callable<Definition> loader = loader();
        return new InProcessCommand(home(), out -> {
                    Findings findings = Findings.of(loader.call());
                    Stream.concat(findings.problems().stream(), findings.warnings().stream())
                            .forEach(problem -> out.accept(problem.report()));
                    findings.start().ifPresent(out);
                    return findings.problems().isEmpty() ? 0 : 1;
                })
                .outcome();
    }

    @Override
    public Outcome batch() {
        return new InProcessCommand(home(), out -> {
                    BatchScript.run(
                            new Environment(environment),
                            home().resolve(scriptFile().orElseThrow()),
                            (columns, rows) -> Files.readAllLines(rows).forEach(out),
                            warning -> out.accept(warning.report()));
                    return 0;
                })
                .outcome();
    }

    private Parts parts() {
        await("it has started", () -> true);
        return run.parts().join();
    }

    /** A refusal is an IOException, as it is over HTTP. */
    private <T> T answer(CompletableFuture<T> call) throws IOException, InterruptedException {
        try {
            return call.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IOException(e.getCause().getMessage(), e.getCause());
        } catch (TimeoutException e) {
            throw new IllegalStateException("the service did not answer:\n" + log(), e);
        }
    }

    private static JsonNode json(Object answer) throws IOException {
        return JSON.readTree(JSON.writeValueAsString(answer));
    }
}
