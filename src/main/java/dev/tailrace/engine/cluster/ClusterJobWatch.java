package dev.tailrace.engine.cluster;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.engine.FlinkJob;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.JobFailures;
import dev.tailrace.engine.Samples;
import dev.tailrace.plan.Plan;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one job on a cluster, until it ends or the cluster stops answering. */
final class ClusterJobWatch implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterJobWatch.class);
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration SILENCE = Duration.ofSeconds(10);

    /** Longer than a cluster answers from its cache, by default. */
    private static final Duration STATISTICS_CACHE = Duration.ofSeconds(4);

    private final SessionCluster cluster;
    private final JobID id;
    private final StatePaths paths;
    private final ClusterMetrics metrics;
    private final long checkpointBefore;
    private final CompletableFuture<Job.End> end = new CompletableFuture<>();
    private volatile boolean sawEnd;
    private volatile Samples samples = Samples.NONE;
    private volatile OptionalLong checkpoint = OptionalLong.empty();

    ClusterJobWatch(SessionCluster cluster, JobID id, StatePaths paths, Plan plan, long checkpointBefore) {
        this.cluster = cluster;
        this.id = id;
        this.paths = paths;
        this.metrics = new ClusterMetrics(cluster, id, plan.graph());
        this.checkpointBefore = checkpointBefore;
    }

    JobID id() {
        return id;
    }

    Job job() {
        return new FlinkJob(cluster.client(), id, paths, end, () -> checkpoint);
    }

    /** Not so if the watch ended because the cluster fell silent. */
    boolean sawEnd() {
        return sawEnd;
    }

    Samples samples() {
        return end.isDone() ? samples.lasting() : samples;
    }

    @Override
    public void run() {
        Stopwatch silent = Stopwatch.createStarted();
        while (!end.isDone()) {
            try {
                poll();
                silent.reset().start();
            } catch (RuntimeException e) {
                LOG.debug("The job could not be looked at", e);
                Problem problem = JobFailures.explain(e, paths);
                if (!problem.code().isTransient() || silent.elapsed().compareTo(SILENCE) > 0) {
                    end.complete(new Job.Failed(problem));
                }
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    private void poll() {
        Optional<JobStatus> status = cluster.ask(client ->
                client.getJobStatus(id).thenApply(Optional::of).exceptionally(ClusterJobWatch::emptyIfUnknown));
        if (status.map(JobStatus::isGloballyTerminalState).orElse(true)) {
            Job.End how = status.isEmpty()
                    ? failed(
                            ErrorCode.JOB_FAILED,
                            "the cluster no longer knows the job",
                            "look at the job manager's log")
                    : howItEnded();
            sawEnd = true;
            end.complete(how);
        } else if (status.get() == JobStatus.RUNNING) {
            Samples fetched = metrics.fetch();
            // After the metrics, so that a later checkpoint surely holds what they show. The cluster's own count is
            // cached.
            findCheckpoint();
            samples = fetched;
        }
    }

    private void findCheckpoint() {
        CheckpointStatistics reported = checkpoint.isEmpty() ? latest().getCompletedCheckpointStatistics() : null;
        Optional<SavedState> newest = SavedState.newest(paths);
        if (newest.isPresent() && newest.get().id() > checkpointBefore) {
            checkpoint = OptionalLong.of(newest.get().id());
        } else if (reported != null
                && newest.isEmpty()
                && cluster.ask(client -> client.getJobStatus(id)) == JobStatus.RUNNING) {
            checkpoint = OptionalLong.of(reported.getId());
            throw ErrorCode.CLUSTER_UNSUITABLE.failure(
                    "the cluster writes checkpoints to %s, and this service does not see them there"
                            .formatted(paths.location()),
                    "set TAILRACE_CHECKPOINT_DIR to storage that the service and all of the cluster share, and "
                            + Fixes.START_AGAIN);
        }
    }

    /** To Flink, a job that was stopped with a savepoint has finished too, and then its checkpoints are deleted. */
    private Job.End howItEnded() {
        Job.End how = FlinkJob.endOf(cluster.ask(client -> client.requestJobResult(id)), paths);
        if (how instanceof Job.Failed) {
            return how;
        }
        if (SavedState.newest(paths)
                .filter(state -> state.isSavepoint() && state.id() >= checkpoint.orElse(checkpointBefore + 1))
                .isPresent()) {
            return failed(
                    ErrorCode.JOB_FAILED,
                    "the job was stopped on the cluster",
                    "to keep it stopped, pause the pipeline");
        }
        Uninterruptibles.sleepUninterruptibly(STATISTICS_CACHE);
        CheckpointStatistics.CompletedCheckpointStatistics savepoint = latest().getSavepointStatistics();
        if (savepoint != null
                && String.valueOf((Object) savepoint.getCheckpointType()).equals("SYNC_SAVEPOINT")) {
            return failed(
                    ErrorCode.STATE_DAMAGED,
                    "the job was stopped on the cluster, and its state is now in " + savepoint.getExternalPath(),
                    "copy that directory into %s, and resume".formatted(StatePaths.display(paths.checkpoints())));
        }
        return how;
    }

    private CheckpointingStatistics.LatestCheckpoints latest() {
        JobMessageParameters parameters = new JobMessageParameters();
        parameters.jobPathParameter.resolve(id);
        return cluster.ask(client -> client.sendRequest(
                        CheckpointingStatisticsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance()))
                .getLatestCheckpoints();
    }

    private static Optional<JobStatus> emptyIfUnknown(Throwable failure) {
        if (Causes.find(failure, RestClientException.class)
                .filter(answer -> answer.getHttpResponseStatus().code() == HttpURLConnection.HTTP_NOT_FOUND)
                .isEmpty()) {
            throw new CompletionException(failure);
        }
        return Optional.empty();
    }

    private static Job.End failed(ErrorCode code, String message, String fix) {
        return new Job.Failed(new Problem(code, message, fix));
    }
}
