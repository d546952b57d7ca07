package dev.tailrace.pipeline;

import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.RepairReport;
import dev.tailrace.connector.mysql.schema.TableState.Drift;
import dev.tailrace.engine.Readings;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** When a repair starts and ends, and who waits for it. */
final class Repairs {
    private static final Logger LOG = LoggerFactory.getLogger(Repairs.class);
    /** Repairs that nobody asked for take at most a tenth of the time. */
    private static final int REST_PER_REPAIR = 9;

    /** A migration is often several statements, and one repair does for them all. */
    private static final Duration SETTLING = Duration.ofSeconds(5);

    private static final Duration BETWEEN_QUESTIONS = Duration.ofMinutes(10);

    /** Each call first commits and ends the running job, which may turn out to have finished. */
    interface Jobs {
        void restart();

        void fail(Problem problem);
    }

    private final Jobs jobs;
    private final Launcher launcher;
    private final StateDirectory directory;
    private CompletableFuture<Comparison> result = new CompletableFuture<>();
    private Instant launched = Instant.EPOCH;
    private Instant rested = Instant.MIN;

    /** When a drift that can wait is next looked into; null until one is seen. */
    private @Nullable Instant settled;

    private volatile boolean verifying;

    Repairs(Jobs jobs, Launcher launcher, StateDirectory directory) {
        this.jobs = jobs;
        this.launcher = launcher;
        this.directory = directory;
    }

    boolean isUnderWay() {
        return directory.stored().repairing();
    }

    /** None starts unasked while the topic is being verified. Any thread may say so. */
    void verifying(boolean underWay) {
        verifying = underWay;
    }

    /** Completes when the differences are committed. */
    CompletableFuture<Comparison> startAsked() {
        if (!directory.stored().hasFinished()) {
            launcher.checkComparable();
            start();
        }
        if (directory.stored().hasFinished()) {
            throw ErrorCode.NOT_RUNNING.failure(
                    "the pipeline has finished", Fixes.START_AGAIN + ", which begins with a repair");
        }
        return result;
    }

    /** Returns whether one was started in place of this failure. */
    boolean startFor(Problem failure) {
        boolean mends = !isUnderWay() && failure.isRepairedUnasked() && launcher.repairsUnasked();
        if (mends) {
            LOG.warn("{} [{}]; repairing", failure.message(), failure.code());
            start();
        }
        return mends;
    }

    /** Each job begins the repair anew, so a pause or a fault does not count as its time. */
    void jobLaunched(Instant now) {
        launched = now;
    }

    /** The job follows the binlog: a repair has ended, or the table's drift may call for one. */
    void jobStreams(Readings seen, Instant now) {
        Drift drift = seen.capture().map(CaptureReport::drift).orElse(Drift.NONE);
        if (isUnderWay()) {
            reportIn(seen).filter(RepairReport::committed).ifPresent(report -> end(report, now));
        } else if (isDue(drift, now)) {
            mend(drift, now);
        }
    }

    void jobFinished(Readings seen, Instant now) {
        reportIn(seen).ifPresent(report -> complete(report.mended(), now));
    }

    /** The repair itself stays wanted, and starts again with the job. */
    void interrupted(Problem cause) {
        result.completeExceptionally(cause.toException());
        result = new CompletableFuture<>();
    }

    /** Columns change seldom, and then every row is stale, so that repair needs no rest. */
    private boolean isDue(Drift drift, Instant now) {
        if (drift == Drift.NONE) {
            return false;
        }
        settled = settled == null ? now.plus(SETTLING) : settled;
        return !verifying
                && (drift == Drift.RESHAPED || !now.isBefore(rested))
                && !(drift.canWait() && now.isBefore(settled));
    }

    /** Whether a repair can start is a question to Kafka, so it is not put again soon. */
    private void mend(Drift drift, Instant now) {
        if (launcher.repairsUnasked()) {
            LOG.info(
                    "{}; repairing",
                    switch (drift) {
                        case CASCADED -> "A foreign key may have cascaded into the table";
                        case RESHAPED -> "Old messages have other columns than the table";
                        default -> "The table was rebuilt";
                    });
            start();
            return;
        }
        if (drift == Drift.RESHAPED) {
            LOG.warn(
                    "Old messages have other columns than the table, and the topic does not hold every row, so it is not repaired unasked");
        }
        drift.asFault().ifPresentOrElse(jobs::fail, () -> settled = now.plus(BETWEEN_QUESTIONS));
    }

    private void start() {
        settled = null;
        jobs.restart();
        if (!directory.stored().hasFinished()) {
            directory.update(StoredStatus::withNewRepair);
        }
    }

    /** An earlier repair's report may still be about. */
    private Optional<RepairReport> reportIn(Readings seen) {
        return seen.repair()
                .filter(report -> report.id().equals(directory.stored().repairId()));
    }

    private void end(RepairReport report, Instant now) {
        directory.update(stored -> stored.withRepair(null));
        complete(report.mended(), now);
        // A standby job manager would start the stored job again, and with it the repair.
        if (launcher.runsOnCluster()) {
            jobs.restart();
        }
    }

    private void complete(Comparison mended, Instant now) {
        LOG.info("Repaired: {} missing, {} extra, {} different", mended.missing(), mended.extra(), mended.different());
        rested = now.plus(Duration.between(launched, now).multipliedBy(REST_PER_REPAIR));
        result.complete(mended);
        result = new CompletableFuture<>();
    }
}
