package dev.tailrace.pipeline;

import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/** Tells from one job's checkpoints and metrics whether it works, and how far it has come. */
final class JobWatch {
    private static final Duration STALL = Duration.ofSeconds(25);
    private static final Duration LATE = Duration.ofSeconds(1);
    private static final Problem STALLED = new Problem(
            ErrorCode.CHECKPOINTS_STALLED,
            "checkpoints have stopped completing, so nothing is being committed",
            "look for a sink that is down or slow; the job goes on when it answers");

    /** @param working whether this look proved the state. If not, it may be left from an earlier one. */
    record Look(Observed observed, boolean working) {}

    private final Launcher.Launch launch;
    private final StateDirectory directory;
    private Instant checkpointDue;
    private boolean startSuperseded;

    JobWatch(Launcher.Launch launch, StateDirectory directory, Instant now) {
        this.launch = launch;
        this.directory = directory;
        this.checkpointDue = now.plus(launch.checkpointInterval());
    }

    Job job() {
        return launch.job();
    }

    String fingerprint() {
        return launch.fingerprint();
    }

    Look look(Observed before, Readings seen, Instant now) {
        Observed observed = before;
        OptionalLong checkpointId = job().lastCheckpointId();
        Status.Checkpoint known = observed.checkpoint();
        if (checkpointId.isPresent() && (known == null || known.id() != checkpointId.getAsLong())) {
            observed = observed.with(new Status.Checkpoint(checkpointId.getAsLong(), now));
            checkpointDue = now.plus(launch.checkpointInterval());
            noteCheckpointed(observed.progress());
        }
        if (checkpointId.isEmpty()
                || seen.capture().filter(CaptureReport::awaitsCheckpoint).isPresent()) {
            // The job's start and the snapshot's end both wait for a checkpoint, however long the interval.
            job().requestCheckpoint();
        }
        if (now.isAfter(checkpointDue.plus(STALL))) {
            return new Look(observed.in(State.RECOVERING, STALLED), false);
        }
        // Only a checkpoint proves that the job works, and that a kill would not lose its starting position.
        Optional<State> phase = checkpointId.isPresent() ? phaseOf(seen) : Optional.empty();
        if (phase.isEmpty()) {
            return new Look(observed, false);
        }
        // What is read and not being committed still counts as lag.
        if (now.isBefore(checkpointDue.plus(LATE))) {
            observed = observed.with(observed.progress().advance(seen, now));
        }
        return new Look(observed.in(phase.get(), null), true);
    }

    /** Once the job has a checkpoint, there is no way back to where it started. */
    void noteCheckpointed(Progress progress) {
        if (!startSuperseded) {
            launch.from().ifPresent(state -> state.deleteIfOwnSavepoint(directory.paths()));
            startSuperseded = true;
        }
        if (!directory.stored().checkpointed()) {
            directory.update(stored -> stored.withCheckpoint(progress));
        }
    }

    /** Empty until the source reports, and while it has no snapshot left to read and is not yet safely in the binlog. */
    private Optional<State> phaseOf(Readings seen) {
        if (seen.capture().isPresent() != launch.capturesTable()) {
            return Optional.empty();
        }
        return seen.capture()
                .filter(capture -> !capture.streaming())
                .map(capture -> Optional.of(State.SNAPSHOTTING).filter(phase -> capture.snapshotProgress() < 1))
                .orElse(Optional.of(State.STREAMING));
    }
}
