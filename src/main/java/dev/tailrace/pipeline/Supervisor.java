package dev.tailrace.pipeline;

import com.google.common.collect.Comparators;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
import dev.tailrace.engine.SavedState;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves what is observed towards what is wanted. One thread calls it; any thread may read {@link #observed()}. */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(500);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(10);
    private static final Duration STALL = Duration.ofSeconds(25);
    private static final Duration LATE = Duration.ofSeconds(1);

    private static final Duration PAUSE_TIMEOUT = Duration.ofMinutes(5);

    private final Launcher launcher;
    private final Supplier<Readings> readings;
    private final StateDirectory directory;
    private final Secrets secrets;
    private final InstantSource clock;

    private volatile Observed observed;
    private Launcher.@Nullable Launch running;
    private @Nullable SavedState superseded;
    /** When the running job was started, or last completed a checkpoint. */
    private Instant lastProgress = Instant.MIN;

    private Instant nextAttempt = Instant.MIN;
    private Duration backoff = FIRST_BACKOFF;
    private final Repairs repairs;
    private final AtomicLong pauses = new AtomicLong();

    Supervisor(
            Launcher launcher,
            Supplier<Readings> readings,
            StateDirectory directory,
            Secrets secrets,
            InstantSource clock) {
        this.launcher = launcher;
        this.readings = readings;
        this.directory = directory;
        this.secrets = secrets;
        this.clock = clock;
        this.repairs = new Repairs(launcher, clock.instant());
        Ledger ledger = directory.ledger();
        State state = ledger.finishedPlan() != null
                ? State.FINISHED
                : ledger.wanted() == Wanted.PAUSED ? State.PAUSED : State.STARTING;
        this.observed = new Observed(state, null, null, ledger.progress(), 0);
        noteSavedState();
    }

    Observed observed() {
        return observed;
    }

    /** The first step. What a retry cannot cure is thrown here, so that a wrong setting ends the process. */
    void begin() {
        try {
            advance();
        } catch (ProblemException e) {
            if (!e.gravest().code().isTransient()) {
                throw secrets.mask(e);
            }
            fault(e.gravest());
        }
    }

    void step() {
        try {
            advance();
        } catch (ProblemException e) {
            fault(e.gravest());
        } catch (RuntimeException e) {
            LOG.debug("The supervisor's step failed", e);
            fault(new Problem(ErrorCode.JOB_FAILED, "unexpected failure: " + Causes.rootMessage(e), "this is retried"));
        }
    }

    void pause() {
        if (observed.state() == State.FINISHED) {
            return;
        }
        pauses.incrementAndGet();
        Problem failure = stop(PAUSE_TIMEOUT);
        // Stored only now. A kill before this restarts the job, which then commits what its last checkpoint left open.
        failure = directory.note(ledger -> ledger.wanting(Wanted.PAUSED)).orElse(failure);
        if (observed.state() != State.FINISHED) {
            observed = observed.in(State.PAUSED, failure);
            stopUnwatched();
            repairs.interrupted(new Problem(
                    ErrorCode.NOT_RUNNING, "the pipeline was paused", "resume it, and the repair starts again"));
        }
    }

    void resume() {
        directory.update(ledger -> ledger.wanting(Wanted.RUNNING));
        if (observed.state() == State.PAUSED || observed.state() == State.FAILED) {
            observed = observed.in(State.STARTING, null);
        }
        nextAttempt = Instant.MIN;
        backoff = FIRST_BACKOFF;
    }

    /** The limit is part of the job, which therefore stops at a committed position and starts again. */
    void limit(long rowsPerSecond) {
        if (rowsPerSecond != directory.ledger().rowsPerSecond()) {
            directory.update(ledger -> ledger.limitedTo(rowsPerSecond));
            if (running != null) {
                restart();
            }
        }
    }

    /** Any thread may ask. */
    long pauses() {
        return pauses.get();
    }

    /** A repair resumes the pipeline, but must not undo a pause that came while it waited for its turn. */
    CompletableFuture<Comparison> repair(long pausesWhenAsked) {
        if (pauses() != pausesWhenAsked) {
            throw ErrorCode.NOT_RUNNING.failure(
                    "the pipeline was paused before the repair could start", "ask for it again");
        }
        if (observed.state() != State.FINISHED) {
            launcher.checkComparable();
            startRepair();
        }
        if (observed.state() == State.FINISHED) {
            throw ErrorCode.NOT_RUNNING.failure(
                    "the pipeline has finished", Fixes.START_AGAIN + ", which begins with a repair");
        }
        resume();
        return repairs.result();
    }

    void verifying(boolean underWay) {
        repairs.verifying(underWay);
    }

    void requestCheckpoint() {
        if (running != null) {
            running.job().requestCheckpoint();
        }
    }

    CompletableFuture<String> savepoint() {
        if (directory.ledger().repairing()) {
            // What the repair has yet to publish is in no checkpoint.
            throw ErrorCode.NOT_RUNNING.failure(
                    "no savepoint can be taken during a repair", "try again when it has ended");
        }
        if (running != null && observed.state().isRunning()) {
            return running.job().savepoint();
        }
        return SavedState.newest(directory.paths())
                .filter(state -> observed.state() == State.PAUSED && state.isSavepoint())
                .map(state -> CompletableFuture.completedFuture(state.keep(directory.paths())))
                .orElseThrow(() -> new Problem(
                                ErrorCode.NOT_RUNNING,
                                "no savepoint can be taken while the pipeline is " + observed.state(),
                                "try again when it is running")
                        .toException());
    }

    /** Commits what can be committed and ends the job. Returns why something could not be, if so. */
    @Nullable
    Problem stop(Duration timeout) {
        Launcher.Launch launch = running;
        if (launch != null && launch.job().end().isPresent()) {
            step();
        } else if (launch != null) {
            running = null;
            boolean stalled = observed.state() == State.RECOVERING;
            if (stalled) {
                launch.job().cancel();
            }
            boolean committed = !stalled && launch.job().stop(timeout);
            noteSavedState();
            Status.Checkpoint last = observed.checkpoint();
            if (last != null) {
                directory.note(
                        ledger -> ledger.withCheckpoint(observed.progress()).committedAt(committed ? last.id() : 0));
            }
            if (!stalled && !committed) {
                return launch.job().end().filter(Job.Finished.class::isInstance).isPresent()
                        ? finish(launch)
                        : new Problem(
                                ErrorCode.CHECKPOINTS_STALLED,
                                "the job could not commit, and stopped at its last checkpoint",
                                "resume soon; nothing is lost");
            }
        }
        return observed.problem();
    }

    /** The last step. Returns why something could not be committed, or why a job may still be running. */
    @Nullable
    Problem shutDown(Duration timeout) {
        Problem failure = stop(timeout);
        try {
            launcher.stopUnwatched();
            return failure;
        } catch (ProblemException e) {
            return secrets.mask(e.gravest());
        }
    }

    private void restart() {
        stop(PAUSE_TIMEOUT);
        if (observed.state().isRunning()) {
            observed = observed.in(State.STARTING, null);
        }
    }

    private void startRepair() {
        restart();
        if (observed.state() != State.FINISHED) {
            directory.update(ledger -> ledger.repairing(true));
        }
    }

    private void advance() {
        directory.catchUp();
        if (running != null) {
            watch(running);
        } else if (observed.state() != State.FINISHED && !clock.instant().isBefore(nextAttempt)) {
            if (observed.state() == State.PAUSED || observed.state() == State.FAILED) {
                stopUnwatched();
            } else {
                running = launcher.launch();
                lastProgress = clock.instant();
                repairs.launched(lastProgress);
            }
        }
    }

    /** A cluster that was out of reach may still run the job. Until that is settled, a pause shows an error. */
    private void stopUnwatched() {
        Problem shown = observed.problem();
        try {
            launcher.stopUnwatched();
            if (shown != null && shown.code() == ErrorCode.CLUSTER_UNREACHABLE) {
                observed = observed.in(observed.state(), null);
            }
        } catch (ProblemException e) {
            observed =
                    observed.state() == State.PAUSED ? observed.in(State.PAUSED, secrets.mask(e.gravest())) : observed;
            nextAttempt = clock.instant().plus(FIRST_BACKOFF);
        }
    }

    private void watch(Launcher.Launch launch) {
        Optional<Job.End> end = launch.job().end();
        if (end.isPresent()) {
            running = null;
            if (end.get() instanceof Job.Failed failed) {
                if (launch.job().lastCheckpointId().isPresent()) {
                    noteCheckpointed(launch);
                }
                failed(failed.problem());
            } else {
                finish(launch);
            }
            return;
        }
        Instant now = clock.instant();
        Readings seen = readings.get();
        OptionalLong checkpointId = launch.job().lastCheckpointId();
        Status.Checkpoint known = observed.checkpoint();
        if (checkpointId.isPresent() && (known == null || known.id() != checkpointId.getAsLong())) {
            observed = observed.with(new Status.Checkpoint(checkpointId.getAsLong(), now));
            lastProgress = now;
            noteCheckpointed(launch);
        }
        if (checkpointId.isEmpty()
                || seen.capture().filter(Readings.Capture::awaitsCheckpoint).isPresent()) {
            // The job's start and the snapshot's end both wait for a checkpoint, however long the interval.
            launch.job().requestCheckpoint();
        }
        if (now.isAfter(lastProgress.plus(STALL).plus(launch.checkpointInterval()))) {
            observed = observed.in(
                    State.RECOVERING,
                    new Problem(
                            ErrorCode.CHECKPOINTS_STALLED,
                            "checkpoints have stopped completing, so nothing is being committed",
                            "look for a sink that is down or slow; the job goes on when it answers"));
        } else if (checkpointId.isPresent() && seen.capture().isPresent() == launch.capturesTable()) {
            // Only a checkpoint proves that the job works, and that a kill would not lose its starting position.
            phaseOf(seen).ifPresent(phase -> {
                observed = observed.in(phase, null);
                // What is read and not being committed still counts as lag.
                if (now.isBefore(lastProgress.plus(launch.checkpointInterval()).plus(LATE))) {
                    observed = observed.with(observed.progress().advance(seen, now));
                }
                backoff = FIRST_BACKOFF;
                if (phase == State.STREAMING) {
                    watchRepairs(seen, now);
                }
            });
        }
    }

    private void failed(Problem problem) {
        if (!directory.ledger().repairing() && repairs.mends(problem)) {
            startRepair();
        } else {
            observed = problem.code().isTransient() ? observed.restarted() : observed;
            fault(problem);
        }
    }

    private void watchRepairs(Readings seen, Instant now) {
        TableState.Drift drift = seen.capture().map(Readings.Capture::drift).orElse(TableState.Drift.NONE);
        if (directory.ledger().repairing()) {
            directory.update(ledger -> ledger.repairing(false));
            repairs.finished(seen, now);
            // A standby job manager would start the stored job again, and with it the repair.
            if (launcher.runsOnCluster()) {
                restart();
            }
        } else if (repairs.isDue(drift, observed.progress().readUpTo(), now)) {
            if (repairs.mends(drift, now)) {
                startRepair();
            } else {
                drift.asFault().ifPresent(problem -> {
                    stop(PAUSE_TIMEOUT);
                    fault(problem);
                });
            }
        }
    }

    /** Empty while the source has no snapshot left to read, and is not yet safely in the binlog. */
    private static Optional<State> phaseOf(Readings seen) {
        return seen.capture()
                .filter(capture -> !capture.streaming())
                .map(capture -> Optional.of(State.SNAPSHOTTING).filter(phase -> capture.snapshotProgress() < 1))
                .orElse(Optional.of(State.STREAMING));
    }

    private @Nullable Problem finish(Launcher.Launch launch) {
        if (directory.ledger().repairing()) {
            repairs.finished(readings.get(), clock.instant());
        }
        observed = observed.in(State.FINISHED, null);
        return directory.note(ledger -> ledger.finished(launch.fingerprint())).orElse(null);
    }

    private void fault(Problem problem) {
        if (running != null) {
            running.job().cancel();
            running = null;
        }
        Problem shown = secrets.mask(
                launcher.canRepair()
                        ? problem
                        : problem.withFix(problem.fix().replace(Fixes.REPAIR, Fixes.START_AGAIN)));
        observed = observed.in(problem.code().isTransient() ? State.RECOVERING : State.FAILED, shown);
        if (!problem.code().isTransient()) {
            repairs.interrupted(shown);
        }
        nextAttempt = clock.instant().plus(backoff);
        backoff = Comparators.min(backoff.multipliedBy(2), LONGEST_BACKOFF);
    }

    private void noteCheckpointed(Launcher.Launch launch) {
        launch.from().filter(state -> !state.equals(superseded)).ifPresent(state -> {
            state.deleteIfOwnSavepoint(directory.paths());
            superseded = state;
        });
        if (!directory.ledger().checkpointed()) {
            directory.update(ledger -> ledger.withCheckpoint(observed.progress()));
        }
    }

    private void noteSavedState() {
        SavedState.newest(directory.paths())
                .ifPresent(state -> observed = observed.with(new Status.Checkpoint(state.id(), state.written())));
    }
}
