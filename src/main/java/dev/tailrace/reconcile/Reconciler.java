package dev.tailrace.reconcile;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.Verification;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.State;
import dev.tailrace.pipeline.Status;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one verification or repair at a time, since a repair would change the topic under a verification. */
@Singleton
public final class Reconciler {
    private static final Duration POLL = Duration.ofMillis(100);

    /** The first holds the position, the second proves that it was committed, and the third the same of all writers. */
    private static final int CHECKPOINTS_TO_SETTLE = 3;

    private static final int CLOCK_ERROR_SECONDS = 5;

    /**
     * The answer of both calls.
     *
     * @param sample the message keys of some rows that differ
     * @param note what to keep in mind when reading it
     */
    public record Report(
            boolean match,
            long missing,
            long extra,
            long different,
            List<RawValue> sample,
            @Nullable String note) {
        static Report of(Comparison found, @Nullable String note) {
            return new Report(
                    found.equals(Comparison.SAME),
                    found.missing(),
                    found.extra(),
                    found.different(),
                    found.sample().stream().map(RawValue::new).toList(),
                    note);
        }
    }

    private final Pipeline pipeline;
    private final Definition definition;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("reconcile")
            .setDaemon(true)
            .build());

    public Reconciler(Pipeline pipeline, Definition definition) {
        this.pipeline = pipeline;
        this.definition = definition;
    }

    public CompletableFuture<Report> verify() {
        return CompletableFuture.supplyAsync(() -> pipeline.whileComparable(this::compare), thread);
    }

    public CompletableFuture<Report> repair() {
        Supplier<CompletableFuture<Comparison>> asked = pipeline.repair();
        return CompletableFuture.supplyAsync(() -> Report.of(asked.get().join(), null), thread);
    }

    private Report compare(Verification verification) {
        State state = pipeline.status().state();
        boolean standsStill = state == State.PAUSED || state == State.FAILED || state == State.FINISHED;
        if (!standsStill && state != State.STREAMING) {
            throw notStreaming(state);
        }
        Comparison found = verification.run(definition.workDirectory(), reached -> {
            if (!standsStill) {
                awaitCommitted(reached);
            }
        });
        return Report.of(
                found,
                standsStill
                        ? "the pipeline is " + state + ", so changes that it has not read count as differences"
                        : null);
    }

    private void awaitCommitted(Predicate<String> reached) {
        Stopwatch waited = Stopwatch.createStarted();
        // After a failover the server skips what was read elsewhere, so only the lag tells that nothing is left.
        await(status -> (status.position() != null && reached.test(status.position()))
                || (status.lagSeconds() != null
                        && status.lagSeconds() + CLOCK_ERROR_SECONDS
                                < waited.elapsed().toSeconds()));
        long checkpoint = checkpointOf(pipeline.status());
        await(status -> checkpointOf(status) >= checkpoint + CHECKPOINTS_TO_SETTLE);
    }

    private void await(Predicate<Status> condition) {
        for (Status status = pipeline.status(); !condition.test(status); status = pipeline.status()) {
            if (status.state() != State.STREAMING && status.state() != State.STARTING) {
                throw notStreaming(status.state());
            }
            pipeline.requestCheckpoint();
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    private static long checkpointOf(Status status) {
        return requireNonNull(status.lastCheckpoint()).id();
    }

    private static ProblemException notStreaming(State state) {
        return ErrorCode.NOT_RUNNING.failure(
                "the topic cannot be verified while the pipeline is " + state, "try again when it is STREAMING");
    }
}
