package dev.tailrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.engine.Engine;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
import dev.tailrace.plan.Plan;
import dev.tailrace.settings.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PipelineTest {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final FakeJob job = new FakeJob();

    @Test
    void closesInTimeBehindAPauseThatWaitsForABlockedSink(@TempDir Path home) throws IOException {
        Definition definition = Definition.load(
                new Environment(
                        Map.of("TAILRACE_STATE_DIR", home.resolve("state").toString())),
                Optional.of(Files.writeString(home.resolve("job.sql"), "SELECT 1 AS n;")));
        CompletableFuture<Boolean> sinkAnswers = new CompletableFuture<>();
        job.commits = sinkAnswers::join;
        try (StateDirectory directory = StateDirectory.open(definition.paths())) {
            Pipeline pipeline = new Pipeline(definition, directory, new FakeEngine(), Duration.ofMillis(100));
            pipeline.start().join();
            CompletableFuture<Status> paused = pipeline.pause();
            try {
                assertThat(CompletableFuture.runAsync(pipeline::close)).succeedsWithin(PATIENCE);
                assertThat(paused).isNotDone();
            } finally {
                sinkAnswers.complete(true);
            }
            assertThat(paused).succeedsWithin(PATIENCE);
        }
    }

    private final class FakeEngine implements Engine {
        @Override
        public Job start(Plan plan, Optional<SavedState> from, RunOptions options) {
            return job;
        }

        @Override
        public Readings readings() {
            return new Readings(
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    0,
                    Optional.empty(),
                    Optional.empty());
        }

        @Override
        public Optional<ViewRows> view(String name) {
            return Optional.empty();
        }

        @Override
        public boolean isAlive() {
            return true;
        }

        @Override
        public void close() {}
    }
}
