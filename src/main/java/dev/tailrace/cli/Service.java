package dev.tailrace.cli;

import dev.tailrace.http.ControlToken;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.settings.Settings;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sun.misc.Signal;

/** The Quarkus application around a pipeline that was put together before Quarkus started. */
@Singleton
public final class Service implements QuarkusApplication {
    record Parts(Definition definition, Pipeline pipeline, ControlToken token) {}

    /** Quarkus takes only strings from its caller. */
    private static final CompletableFuture<Parts> PARTS = new CompletableFuture<>();

    static int run(Parts parts) {
        PARTS.complete(parts);
        Settings.Http http = parts.definition().settings().http();
        System.setProperty("quarkus.http.host", http.host().getHostAddress());
        System.setProperty("quarkus.http.port", String.valueOf(http.port()));
        AtomicInteger exitCode = new AtomicInteger();
        Quarkus.run(Service.class, (code, failure) -> exitCode.set(code));
        return exitCode.get();
    }

    @Override
    public int run(String... arguments) {
        Logger log = LoggerFactory.getLogger(Service.class);
        CompletableFuture<Void> stopAsked = new CompletableFuture<>();
        // Left to the JVM, a signal would run Flink's shutdown hooks while the job is still committing.
        for (String signal : List.of("TERM", "INT")) {
            Signal.handle(new Signal(signal), received -> stopAsked.complete(null));
        }
        Settings settings = definition().settings();
        log.info(
                "{} answers at {}/pipeline, with its state in {}",
                settings.name(),
                settings.http(),
                settings.stateDirectory());
        token().generatedFile().ifPresent(file -> log.info("The control token is in {}", file));
        try {
            pipeline().start().join();
        } catch (CompletionException e) {
            System.err.println(
                    Causes.find(e, ProblemException.class).orElseThrow(() -> e).getMessage());
            return 1;
        }
        stopAsked.join();
        pipeline().close();
        return 0;
    }

    @Produces
    @Singleton
    static Definition definition() {
        return PARTS.join().definition();
    }

    @Produces
    @Singleton
    static Pipeline pipeline() {
        return PARTS.join().pipeline();
    }

    @Produces
    @Singleton
    static ControlToken token() {
        return PARTS.join().token();
    }
}
