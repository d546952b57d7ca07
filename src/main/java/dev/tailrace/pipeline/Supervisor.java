package dev.tailrace.pipeline;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves what is observed towards what is wanted. One thread calls it; any thread may read {@link #observed()}. */
final class Supervisor implements Repairs.Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration PAUSE_TIMEOUT = Duration.ofMinutes(5);
    private static final Problem NOT_COMMITTED = new Problem(
            ErrorCode.CHECKPOINTS_STALLED,
            "the job could not commit, and stopped at its last checkpoint",
            "resume soon; nothing is lost");

    private final Launcher launcher;
    private final Supplier<Readings> readings;
    private final StateDirectory directory;
    private final Secrets secrets;
    private final InstantSource clock;
    private final Repairs repairs;
    private final OutOfMemoryNote memory;
    private final Backoff backoff = new Backoff();
    private final AtomicLong pauses = new AtomicLong();

    private volatile Observed observed;
    private @Nullable JobWatch running;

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
        this.repairs = new Repairs(this, launcher, directory);
        this.memory = new OutOfMemoryNote(directory.paths().root(), clock.instant());
        StoredStatus stored = directory.stored();
        State state = stored.hasFinished()
                ? State.FINISHED
                : stored.wanted() == Wanted.PAUSED ? State.PAUSED : State.STARTING;
        this.observed = new Observed(state, null, null, stored.progress(), 0);
        noteSavedState();
    }

    Observed observed() {
        return observed;
    }

    /** The first step. What a retry cannot cure is thrown here, so that a wrong setting ends the process. */
    void begin() {
        Optional<Problem> fullHeap = memory.problem();
        if (fullHeap.isPresent()) {
            afterFullHeap(fullHeap.get());
            return;
        }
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
            fault(new Problem(ErrorCode.JOB_FAILED, "unexpected failure: " + Causes.rootMessage(e), Fixes.STACK_TRACE));
        }
    }

    void pause() {
        if (observed.state() == State.FINISHED) {
            return;
        }
        pauses.incrementAndGet();
        Problem failure = stop(PAUSE_TIMEOUT);
        // Stored only now. A kill before this restarts the job, which then commits what its last checkpoint left open.
        failure = directory.note(stored -> stored.wanting(Wanted.PAUSED)).orElse(failure);
        if (observed.state() != State.FINISHED) {
            observed = observed.in(State.PAUSED, failure);
            stopUnwatched();
            repairs.interrupted(new Problem(
                    ErrorCode.NOT_RUNNING, "the pipeline was paused", "resume it, and the repair starts again"));
        }
    }

    void resume() {
        directory.update(stored -> stored.wanting(Wanted.RUNNING));
        if (observed.state() == State.PAUSED || observed.state() == State.FAILED) {
            observed = observed.in(State.STARTING, null);
        }
        backoff.reset();
    }

    /** The limit is part of the job, which therefore stops at a committed position and starts again. */
    void limit(long rowsPerSecond) {
        if (rowsPerSecond != directory.stored().rowsPerSecond()) {
            directory.update(stored -> stored.limitedTo(rowsPerSecond));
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
        CompletableFuture<Comparison> result = repairs.startAsked();
        resume();
        return result;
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
        if (repairs.isUnderWay()) {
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
                .orElseThrow(() -> ErrorCode.NOT_RUNNING.failure(
                        "no savepoint can be taken while the pipeline is " + observed.state(),
                        "try again when it is running"));
    }

    /** The last step. Returns why something could not be committed, or why a job may still be running. */
    @Nullable
    Problem shutDown(Duration timeout) {
        Problem failure = stop(timeout);
        try (memory) {
            launcher.stopUnwatched();
            return failure;
        } catch (ProblemException e) {
            return secrets.mask(e.gravest());
        }
    }

    @Override
    public void restart() {
        stop(PAUSE_TIMEOUT);
        if (observed.state().isRunning()) {
            observed = observed.in(State.STARTING, null);
        }
    }

    @Override
    public void fail(Problem problem) {
        stop(PAUSE_TIMEOUT);
        // From FAILED, a resume would run a finished job again.
        if (observed.state() != State.FINISHED) {
            fault(problem);
        }
    }

    /** Commits what can be committed and ends the job. Returns why something could not be, if so. */
    private @Nullable Problem stop(Duration timeout) {
        JobWatch watch = running;
        if (watch == null) {
            return observed.problem();
        }
        if (watch.job().end().isPresent()) {
            step();
            return observed.problem();
        }
        running = null;
        if (observed.state() == State.RECOVERING) {
            watch.job().cancel();
            noteStopped(false);
            return observed.problem();
        }
        boolean committed = watch.job().stop(timeout);
        noteStopped(committed);
        if (committed) {
            return observed.problem();
        }
        return watch.job().end().filter(Job.Finished.class::isInstance).isPresent() ? finish(watch) : NOT_COMMITTED;
    }

    /** It shows until the job works again. */
    private void afterFullHeap(Problem problem) {
        if (observed.state() != State.STARTING) {
            observed = observed.in(observed.state(), problem);
        } else if (memory.repeats()) {
            observed =
                    observed.in(State.FAILED, problem.withFix(problem.fix() + ", and restart; or resume to try again"));
        } else {
            observed = observed.in(State.RECOVERING, problem.withFix(problem.fix() + "; this is retried"));
        }
    }

    private void advance() {
        directory.catchUp();
        if (running != null) {
            follow(running);
        } else if (observed.state() != State.FINISHED && backoff.isOver(clock.instant())) {
            if (observed.state() == State.PAUSED || observed.state() == State.FAILED) {
                stopUnwatched();
            } else {
                running = new JobWatch(launcher.launch(), directory, clock.instant());
                repairs.jobLaunched(clock.instant());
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
            if (observed.state() == State.PAUSED) {
                observed = observed.in(State.PAUSED, secrets.mask(e.gravest()));
            }
            backoff.waitBriefly(clock.instant());
        }
    }

    private void follow(JobWatch watch) {
        Optional<Job.End> end = watch.job().end();
        if (end.isPresent()) {
            running = null;
            if (end.get() instanceof Job.Failed failed) {
                jobFailed(watch, failed.problem());
            } else {
                finish(watch);
            }
            return;
        }
        Instant now = clock.instant();
        Readings seen = readings.get();
        JobWatch.Look look = watch.look(observed, seen, now);
        observed = look.observed();
        if (look.working()) {
            backoff.reset();
            if (observed.state() == State.STREAMING) {
                repairs.jobStreams(seen, now);
            }
        }
    }

    private void jobFailed(JobWatch watch, Problem problem) {
        if (watch.job().lastCheckpointId().isPresent()) {
            watch.noteCheckpointed(observed.progress());
        }
        if (problem.code() == ErrorCode.CHECKPOINTS_STALLED) {
            launcher.doubleCheckpointTimeout();
        }
        if (!repairs.startFor(problem)) {
            observed = problem.code().isTransient() ? observed.restarted() : observed;
            fault(problem);
        }
    }

    private @Nullable Problem finish(JobWatch watch) {
        repairs.jobFinished(readings.get(), clock.instant());
        observed = observed.in(State.FINISHED, null);
        return directory.note(stored -> stored.finished(watch.fingerprint())).orElse(null);
    }

    private void fault(Problem problem) {
        if (running != null) {
            running.job().cancel();
            running = null;
        }
        Problem shown = secrets.mask(launcher.canRepair() ? problem : problem.withoutRepair());
        if (problem.code().isTransient()) {
            observed = observed.in(State.RECOVERING, shown.withFix(shown.fix() + "; this is retried"));
        } else {
            observed = observed.in(State.FAILED, shown);
            repairs.interrupted(shown);
        }
        backoff.waitLonger(clock.instant());
    }

    private void noteStopped(boolean committed) {
        noteSavedState();
        Status.Checkpoint last = observed.checkpoint();
        if (last != null) {
            directory.note(stored -> stored.withCheckpoint(observed.progress()).committedAt(committed ? last.id() : 0));
        }
    }

    private void noteSavedState() {
        SavedState.newest(directory.paths())
                .ifPresent(state -> observed = observed.with(new Status.Checkpoint(state.id(), state.written())));
    }
}
