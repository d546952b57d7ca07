package dev.tailrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.RepairReport;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Readings;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SupervisorTest {
    private static final Problem UNREACHABLE = new Problem(ErrorCode.MYSQL_UNREACHABLE, "down", "wait");
    private static final Problem DENIED = new Problem(ErrorCode.MYSQL_ACCESS_DENIED, "denied", "grant");

    @TempDir
    Path root;

    private final List<FakeJob> jobs = new ArrayList<>();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private Optional<Problem> obstacle = Optional.empty();
    private Optional<Problem> unwatched = Optional.empty();
    private CaptureReport capture;
    private RepairReport repair;
    private String launchedRepair;
    private TableState.Drift drift = TableState.Drift.NONE;
    private boolean repairable = true;
    private int attempts;
    private StateDirectory directory;
    private Supervisor supervisor;

    @BeforeEach
    void open() {
        directory = StateDirectory.open(new StatePaths(root));
        supervisor = new Supervisor(
                new FakeLauncher(),
                () -> new Readings(
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        0,
                        Optional.ofNullable(repair),
                        Optional.ofNullable(capture)),
                directory,
                new Secrets(),
                () -> now);
    }

    @AfterEach
    void close() throws IOException {
        directory.close();
    }

    @Test
    void isRunningOnlyOnceACheckpointProvesIt() {
        supervisor.begin();
        see(false);
        assertThat(state()).isEqualTo(State.STARTING);
        checkpoint(false);
        assertThat(state()).isEqualTo(State.SNAPSHOTTING);
        checkpoint(true);
        assertThat(state()).isEqualTo(State.STREAMING);
    }

    @Test
    void retriesAPassingFaultWithGrowingPauses() {
        obstacle = Optional.of(UNREACHABLE);
        supervisor.begin();
        pass(Duration.ofSeconds(60));
        assertThat(state()).isEqualTo(State.RECOVERING);
        assertThat(observed().problem().fix()).isEqualTo("wait; this is retried");
        // At 0, 0.5, 1.5, 3.5, 7.5 and 15.5 seconds, and then every ten.
        assertThat(attempts).isEqualTo(10);
        obstacle = Optional.empty();
        pass(Duration.ofSeconds(10));
        checkpoint(true);
        assertThat(state()).isEqualTo(State.STREAMING);
    }

    @Test
    void aWrongSettingEndsTheFirstAttempt() {
        obstacle = Optional.of(DENIED);
        assertThatThrownBy(supervisor::begin).hasMessageContaining("denied");
    }

    @Test
    void aPauseShowsAnErrorForAsLongAsAClusterMayStillRunTheJob() {
        stream();
        unwatched = Optional.of(new Problem(ErrorCode.CLUSTER_UNREACHABLE, "away", "wait"));
        supervisor.pause();
        pass(Duration.ofSeconds(5));
        assertThat(state()).isEqualTo(State.PAUSED);
        assertThat(supervisor.observed().problem()).isEqualTo(unwatched.get());
        unwatched = Optional.empty();
        pass(Duration.ofSeconds(1));
        assertThat(supervisor.observed().problem()).isNull();
    }

    @Test
    void staysFailedUntilResumed() {
        stream();
        job().end = Optional.of(new Job.Failed(DENIED));
        pass(Duration.ofMinutes(1));
        assertThat(state()).isEqualTo(State.FAILED);
        assertThat(jobs).hasSize(1);
        supervisor.resume();
        supervisor.step();
        assertThat(jobs).hasSize(2);
    }

    @Test
    void countsRestarts() {
        stream();
        job().end = Optional.of(new Job.Failed(UNREACHABLE));
        pass(Duration.ofSeconds(1));
        assertThat(jobs).hasSize(2);
        assertThat(supervisor.observed().restarts()).isEqualTo(1);
    }

    @Test
    void aPauseCommitsOnceAndOutlivesTheProcess() throws IOException {
        stream();
        supervisor.pause();
        supervisor.pause();
        assertThat(job().calls).containsExactly("stop");
        close();
        open();
        supervisor.begin();
        pass(Duration.ofMinutes(1));
        assertThat(state()).isEqualTo(State.PAUSED);
        assertThat(jobs).hasSize(1);
        assertThat(supervisor.observed().progress().position()).isEqualTo("binlog.000001:4");
    }

    @Test
    void aStalledJobIsNotReadyAndPausesWithoutWaiting() {
        stream();
        pass(Duration.ofSeconds(30));
        assertThat(supervisor.observed().problem().code()).isEqualTo(ErrorCode.CHECKPOINTS_STALLED);
        assertThat(state().isReady()).isFalse();
        supervisor.pause();
        assertThat(job().calls).containsExactly("cancel");
        assertThat(state()).isEqualTo(State.PAUSED);
    }

    @Test
    void aFinishedJobIsNeverRunAgain() throws IOException {
        stream();
        job().end = Optional.of(new Job.Finished());
        supervisor.step();
        close();
        open();
        supervisor.begin();
        supervisor.resume();
        supervisor.step();
        assertThat(state()).isEqualTo(State.FINISHED);
        assertThat(jobs).hasSize(1);
    }

    @Test
    void repairsAfterCascadesTakeATenthOfTheTime() {
        drift = TableState.Drift.CASCADED;
        stream();
        assertThat(directory.stored().repairing()).isTrue();
        see(false);
        pass(Duration.ofSeconds(2));
        checkpoint(true);
        assertThat(directory.stored().repairing()).isFalse();

        pass(Duration.ofMillis(17_900));
        assertThat(directory.stored().repairing()).isFalse();
        pass(Duration.ofMillis(100));
        assertThat(directory.stored().repairing()).isTrue();
    }

    @Test
    void aCascadeThatCannotBeRepairedStopsIt() {
        drift = TableState.Drift.CASCADED;
        repairable = false;
        stream();

        assertThat(state()).isEqualTo(State.FAILED);
        assertThat(observed().problem().fix()).isEqualTo(Fixes.START_AGAIN);
    }

    @Test
    void aJobThatFinishesAsACascadeStopsItIsNotRunAgain() {
        repairable = false;
        stream();
        job().commits = () -> {
            job().end = Optional.of(new Job.Finished());
            return false;
        };
        drift = TableState.Drift.CASCADED;
        see(true);

        supervisor.resume();
        supervisor.step();

        assertThat(state()).isEqualTo(State.FINISHED);
        assertThat(jobs).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"true, STARTING", "false, FAILED"})
    void lostOutputIsRepairedUnaskedOnlyIfThatBringsItBack(boolean bringsItBack, State expected) {
        stream();
        job().end = Optional.of(
                new Job.Failed(ErrorCode.TOPIC_BEHIND.loss("lost", bringsItBack).gravest()));

        supervisor.step();

        assertThat(directory.stored().repairing()).isEqualTo(bringsItBack);
        assertThat(state()).isEqualTo(expected);
    }

    @Test
    void aRepairThatWaitedDoesNotUndoALaterPause() {
        stream();
        long asked = supervisor.pauses();
        supervisor.pause();

        assertThatThrownBy(() -> supervisor.repair(asked)).hasMessageContaining("paused before");
        pass(Duration.ofSeconds(5));
        assertThat(state()).isEqualTo(State.PAUSED);
    }

    @Test
    void anEarlierRepairsReportDoesNotEndALaterOne() {
        stream();
        Future<?> later = supervisor.repair(supervisor.pauses());
        supervisor.step();
        launchedRepair = "an earlier one";
        checkpoint(true);
        assertThat(later).isNotDone();

        launchedRepair = directory.stored().repairId();
        checkpoint(true);
        assertThat(later).isDone();
    }

    @Test
    void aRepairThatFormatVersion1BeganGoesOn() throws IOException {
        close();
        Files.writeString(root.resolve("pipeline.json"), """
{"formatVersion": 1, "wanted": "RUNNING", "rowsPerSecond": 0, "repairing": true, "checkpointed": true,
 "committedCheckpoint": 0, "finishedPlan": null, "progress": {"snapshotRatio": 1.0, "retentionSeconds": 0}}""");
        open();
        supervisor.begin();
        assertThat(launchedRepair).isNotNull();
    }

    @Test
    void noSavepointIsTakenDuringARepair() {
        stream();
        Future<?> repair = supervisor.repair(supervisor.pauses());
        supervisor.step();
        checkpoint(false);

        assertThat(repair).isNotDone();
        assertThatThrownBy(supervisor::savepoint).hasMessageContaining("during a repair");
    }

    @Test
    void aRepairOfAJobThatHasJustFinishedIsRefused() {
        stream();
        job().end = Optional.of(new Job.Finished());

        assertThatThrownBy(() -> supervisor.repair(supervisor.pauses())).hasMessageContaining("has finished");
        assertThat(directory.stored().repairing()).isFalse();
    }

    @Test
    void aPauseInARepairDoesNotPutOffTheNext() {
        drift = TableState.Drift.CASCADED;
        stream();
        supervisor.pause();
        now = now.plus(Duration.ofDays(1));
        supervisor.resume();
        see(false);
        checkpoint(true);
        assertThat(directory.stored().repairing()).isFalse();

        pass(Duration.ofMillis(100));
        assertThat(directory.stored().repairing()).isTrue();
    }

    @Test
    void aPauseHoldsOnADiskThatTakesNoWritesAndIsStoredLater() throws IOException {
        stream();
        Path obstacle = Files.createDirectories(root.resolve("pipeline.json.new/obstacle"));
        supervisor.pause();
        pass(Duration.ofSeconds(5));
        assertThat(state()).isEqualTo(State.PAUSED);
        assertThat(observed().problem().code()).isEqualTo(ErrorCode.STATE_UNWRITABLE);
        assertThat(jobs).hasSize(1);

        Files.delete(obstacle);
        supervisor.step();
        assertThat(StoredStatus.read(root).orElseThrow().wanted()).isEqualTo(Wanted.PAUSED);
    }

    private Observed observed() {
        return supervisor.observed();
    }

    private void stream() {
        supervisor.begin();
        checkpoint(true);
    }

    private void checkpoint(boolean streaming) {
        job().checkpoint = OptionalLong.of(job().checkpoint.orElse(0) + 1);
        see(streaming);
    }

    private void see(boolean streaming) {
        Position position = new Position("server", "binlog.000001", 0, 4, null, 0);
        repair = launchedRepair == null ? repair : new RepairReport(launchedRepair, Comparison.SAME, streaming);
        capture = new CaptureReport(streaming, 0.5, position, now.toEpochMilli(), drift, false, 0, repair);
        supervisor.step();
    }

    private void pass(Duration time) {
        for (Instant end = now.plus(time); now.isBefore(end); supervisor.step()) {
            now = now.plusMillis(100);
        }
    }

    private State state() {
        return supervisor.observed().state();
    }

    private FakeJob job() {
        return jobs.get(jobs.size() - 1);
    }

    private final class FakeLauncher implements Launcher {
        @Override
        public Launch launch() {
            attempts++;
            if (obstacle.isPresent()) {
                throw obstacle.get().toException();
            }
            jobs.add(new FakeJob());
            launchedRepair = directory.stored().repairId();
            return new Launch(job(), Optional.empty(), "plan", true, Duration.ofSeconds(1));
        }

        @Override
        public void stopUnwatched() {
            ProblemException.throwIfAny(unwatched.stream().toList());
        }

        @Override
        public void doubleCheckpointTimeout() {}

        @Override
        public boolean runsOnCluster() {
            return false;
        }

        @Override
        public boolean canRepair() {
            return repairable;
        }

        @Override
        public void checkComparable() {}

        @Override
        public boolean repairsUnasked() {
            return repairable;
        }
    }
}
