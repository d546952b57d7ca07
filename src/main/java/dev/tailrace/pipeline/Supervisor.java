package dev.tailrace.pipeline;

import com.google.common.collect.Comparators;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
import dev.tailrace.engine.SavedState;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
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
    private static final Duration PAUSE_TIMEOUT = Duration.ofMinutes(5);

    private final Launcher launcher;
    private final Supplier<Readings> readings;
    private final StateDirectory directory;
    private final Secrets secrets;
    private final InstantSource clock;

    private volatile Observed observed;
    private Launcher.@Nullable Launch running;
    /** When the running job was started, or last completed a checkpoint. */
    private Instant lastSign = Instant.MIN;

    private Instant nextAttempt = Instant.MIN;
    private Duration backoff = FIRST_BACKOFF;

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
            if (!e.gravest().code().isPassing()) {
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
        Problem failure = stop(PAUSE_TIMEOUT);
        // Stored only now. A kill before this restarts the job, which then commits what its last checkpoint left open.
        directory.update(ledger -> ledger.wanting(Wanted.PAUSED));
        if (observed.state() != State.FINISHED) {
            observed = observed.in(State.PAUSED, failure);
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

    CompletableFuture<Path> savepoint() {
        if (running != null && observed.state().isRunning()) {
            return running.job().savepoint(directory.paths().savepoints());
        }
        return SavedState.newest(directory.paths())
                .filter(state -> observed.state() == State.PAUSED && state.isSavepoint())
                .map(state -> CompletableFuture.completedFuture(directory.keep(state)))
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
            if (observed.state() == State.RECOVERING) {
                launch.job().cancel();
            } else if (!launch.job().stop(timeout)) {
                noteSavedState();
                return launch.job().end().filter(Job.Finished.class::isInstance).isPresent()
                        ? finish(launch)
                        : new Problem(
                                ErrorCode.CHECKPOINTS_STALLED,
                                "the job could not commit, and stopped at its last checkpoint",
                                "resume soon; nothing is lost");
            }
            noteSavedState();
            if (observed.checkpoint() != null) {
                directory.update(ledger -> ledger.withCheckpoint(observed.progress()));
            }
        }
        return observed.problem();
    }

    private void advance() {
        if (running != null) {
            watch(running);
        } else if ((observed.state() == State.STARTING || observed.state() == State.RECOVERING)
                && !clock.instant().isBefore(nextAttempt)) {
            running = launcher.launch();
            lastSign = clock.instant();
        }
    }

    private void watch(Launcher.Launch launch) {
        Optional<Job.End> end = launch.job().end();
        if (end.isPresent()) {
            running = null;
            if (end.get() instanceof Job.Failed failed) {
                observed = failed.problem().code().isPassing() ? observed.restarted() : observed;
                fault(failed.problem());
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
            lastSign = now;
            if (!directory.ledger().checkpointed()) {
                directory.update(ledger -> ledger.withCheckpoint(observed.progress()));
            }
        }
        if (checkpointId.isEmpty() || seen.capture().filter(Readings.Capture::awaitsCheckpoint).isPresent()) {
// The job's start and the snapshot's end both wait for a checkpoint, however long the interval.
launch.job().requestCheckpoint();
}
if (now.isAfter(lastSign.plus(STALL).plus(launch.checkpointInterval()))) {
observed = observed.in(State.RECOVERING, new Problem(
ErrorCode.CHECKPOINTS_STALLED,
"checkpoints have stopped completing, so nothing is being committed",
"look for a sink that is down or slow; the job goes on when it answers"));
} else if (checkpointId.isPresent() && seen.capture().isPresent() == launch.capturesTable()) {
// Only a checkpoint proves that the job works, and that a kill would not lose its starting position.
phaseOf(seen).ifPresent(phase -> {
observed = observed.in(phase, null).with(observed.progress().advance(seen, now));
backoff = FIRST_BACKOFF;
});
}
}

/** Empty while the source has no snapshot left to read, and is not yet safely in the binlog. */
private static Optional<State> phaseOf(Readings seen) {
return seen.capture().filter(capture -> !capture.streaming())
.map(capture -> Optional.of(State.SNAPSHOTTING).filter(phase -> capture.snapshotProgress() < 1))
.orElse(Optional.of(State.STREAMING));
}

private @Nullable Problem finish(Launcher.Launch launch) {
        observed = observed.in(State.FINISHED, null);
        directory.update(ledger -> ledger.finished(launch.fingerprint()));
        return null;
    }

    private void fault(Problem problem) {
        if (running != null) {
            running.job().cancel();
            running = null;
        }
        observed = observed.in(problem.code().isPassing() ? State.RECOVERING : State.FAILED, secrets.mask(problem));
        nextAttempt = clock.instant().plus(backoff);
        backoff = Comparators.min(backoff.multipliedBy(2), LONGEST_BACKOFF);
    }

    private void noteSavedState() {
        SavedState.newest(directory.paths())
                .ifPresent(state -> observed = observed.with(new Status.Checkpoint(state.id(), state.written())));
    }
}
