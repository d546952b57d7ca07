package dev.tailrace.pipeline;

import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.kafka.KafkaErrors;
import dev.tailrace.connector.mysql.Verification;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.engine.Engine;
import dev.tailrace.engine.cluster.ClusterEngine;
import dev.tailrace.engine.embedded.EmbeddedEngine;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/** The running pipeline, for any thread to ask and command. Commands take their turn on the supervisor's thread. */
public final class Pipeline implements AutoCloseable {
    private static final Duration STEP = Duration.ofMillis(200);
    /** Inside the 30 seconds that Kubernetes and Compose users usually allow. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(28);
    /** Leaves time to cancel a job that does not commit. */
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(20);

    private static final Problem NOT_STOPPED = new Problem(
            ErrorCode.CHECKPOINTS_STALLED,
            "the job did not stop in time; on a cluster it may still be running",
            "start the service again soon; nothing is lost");

    private final Definition definition;
    private final StateDirectory directory;
    private final Engine engine;
    private final Launcher launcher;
    private final Supervisor supervisor;
    private final Duration closeTimeout;
    private final InstantSource clock = InstantSource.system();
    private final StatusLog log = new StatusLog();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "supervisor"));
    private volatile Future<?> stepping = new CompletableFuture<>();

    public Pipeline(Definition definition, StateDirectory directory) {
        this(definition, directory, engineFor(definition), CLOSE_TIMEOUT);
    }

    Pipeline(Definition definition, StateDirectory directory, Engine engine, Duration closeTimeout) {
        this.definition = definition;
        this.engine = engine;
        this.closeTimeout = closeTimeout;
        this.directory = directory;
        this.launcher = new PlanLauncher(definition, engine, directory);
        this.supervisor = new Supervisor(launcher, engine::readings, directory, definition.secrets(), clock);
    }

    private static Engine engineFor(Definition definition) {
        return definition
                .settings()
                .cluster()
                .<Engine>map(address -> new ClusterEngine(address, definition.paths(), definition.plan()))
                .orElseGet(() -> new EmbeddedEngine(definition.paths(), definition.plan()));
    }

    /** Fails with the problems of a first attempt that no retry can cure. */
    public CompletableFuture<Status> start() {
        return command(() -> {
            supervisor.begin();
            stepping = thread.scheduleWithFixedDelay(this::step, 0, STEP.toMillis(), TimeUnit.MILLISECONDS);
        });
    }

    public CompletableFuture<Status> pause() {
        return command(supervisor::pause);
    }

    public CompletableFuture<Status> resume() {
        return command(() -> {
            supervisor.resume();
            supervisor.step();
        });
    }

    public CompletableFuture<String> savepoint() {
        return CompletableFuture.completedFuture(supervisor).thenComposeAsync(Supervisor::savepoint, thread);
    }

    /** Zero lifts the limit. */
    public CompletableFuture<Status> limit(long rowsPerSecond) {
        return command(() -> {
            supervisor.limit(rowsPerSecond);
            supervisor.step();
        });
    }

    /** Asks for a repair now, which starts when the answer is called and completes when the differences are committed. */
    public Supplier<CompletableFuture<Comparison>> repair() {
        long pauses = supervisor.pauses();
        return () -> CompletableFuture.completedFuture(pauses).thenComposeAsync(supervisor::repair, thread);
    }

    /** Runs a verification on the caller's thread, or throws why there can be none. */
    public <T> T whileComparable(Function<Verification, T> work) {
        supervisor.verifying(true);
        try {
            launcher.checkComparable();
            return work.apply(definition.plan().copiedTable().orElseThrow().verification());
        } catch (ProblemException e) {
            throw definition.secrets().mask(e);
        } catch (KafkaException e) {
            throw definition.secrets().mask(KafkaErrors.explain(e).orElseThrow().toException());
        } finally {
            supervisor.verifying(false);
        }
    }

    /** Whether the job has taken a checkpoint at this place in the binlog, or behind it. */
    public boolean hasRead(Position position) {
        return engine.readings()
                .capture()
                .map(CaptureReport::position)
                .filter(position::isReachedAt)
                .isPresent();
    }

    public void requestCheckpoint() {
        thread.execute(supervisor::requestCheckpoint);
    }

    public Status status() {
        return Status.of(definition, directory.stored(), supervisor.observed(), engine.readings(), clock.instant());
    }

    public List<String> viewNames() {
        return definition.viewNames();
    }

    /** Each row is a JSON object. */
    public List<String> view(String name) {
        ViewRows view = engine.view(name)
                .orElseThrow(() -> ErrorCode.NOT_RUNNING.failure(
                        "a view is kept by the job, and none has run since this process started",
                        "try again when the pipeline is running"));
        if (view.overflowed()) {
            throw ErrorCode.VIEW_TOO_LARGE.failure(
                    String.format(
                            Locale.ROOT,
                            "the view %s grew past %,d rows or %d MiB, and is no longer kept; the rest of the job goes on",
                            name,
                            ViewRows.MOST_ROWS,
                            ViewRows.MOST_MEBIBYTES),
                    "narrow the SELECT or write it to a MySQL table, and " + Fixes.START_AGAIN);
        }
        return view.rows();
    }

    /** False once only a new process can help. */
    public boolean isAlive() {
        return thread.isShutdown() || (!stepping.isDone() && engine.isAlive());
    }

    /** Commits what is in flight. What is wanted stays as it is, so the next start goes on. */
    @Override
    public void close() {
        CompletableFuture<Optional<Problem>> stopped =
                CompletableFuture.supplyAsync(() -> Optional.ofNullable(supervisor.shutDown(COMMIT_TIMEOUT)), thread);
        thread.shutdown();
        try {
            // A pause that waits for a blocked sink may be ahead of it.
            log.stopped(
                    stopped.completeOnTimeout(Optional.of(NOT_STOPPED), closeTimeout.toMillis(), TimeUnit.MILLISECONDS)
                            .join()
                            .orElse(null));
        } finally {
            engine.close();
        }
    }

    private CompletableFuture<Status> command(Runnable action) {
        return CompletableFuture.supplyAsync(
                () -> {
                    action.run();
                    Status status = status();
                    log.note(status, clock.instant());
                    return status;
                },
                thread);
    }

    private void step() {
        supervisor.step();
        log.note(status(), clock.instant());
    }
}
