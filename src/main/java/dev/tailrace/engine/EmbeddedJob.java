package dev.tailrace.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job on the embedded cluster. */
final class EmbeddedJob implements Job {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedJob.class);
    private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofMillis(50);

    private final MiniCluster cluster;
    private final JobID id;
    private final StatePaths paths;
    private final JobMetrics metrics;
    private final CompletableFuture<End> end;
    private Future<?> requested = CompletableFuture.completedFuture("");

    EmbeddedJob(MiniCluster cluster, JobID id, StatePaths paths, JobMetrics metrics) {
        this.cluster = cluster;
        this.id = id;
        this.paths = paths;
        this.metrics = metrics;
        this.end = cluster.requestJobResult(id).handle((result, lost) -> lost == null ? endOf(result) : failed(lost));
    }

    @Override
    public Optional<End> end() {
        return Optional.ofNullable(end.getNow(null));
    }

    @Override
    public OptionalLong lastCheckpointId() {
        return metrics.lastCheckpointId(id);
    }

    @Override
    public void requestCheckpoint() {
        if (requested.isDone()) {
            requested = cluster.triggerCheckpoint(id);
        }
    }

    @Override
    public boolean stop(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!end.isDone() && System.nanoTime() < deadline) {
            CompletableFuture<String> saved =
                    cluster.stopWithSavepoint(id, "file://" + paths.checkpoints(), false, SavepointFormatType.NATIVE);
            if (await(saved, Duration.ofNanos(deadline - System.nanoTime()))) {
                await(end, CANCEL_TIMEOUT);
                return true;
            }
            // Flink takes no savepoint until all tasks run.
            Uninterruptibles.sleepUninterruptibly(RETRY);
        }
        cancel();
        return false;
    }

    @Override
    public void cancel() {
        if (!end.isDone()) {
            await(cluster.cancelJob(id), CANCEL_TIMEOUT);
            await(end, CANCEL_TIMEOUT);
        }
    }

    @Override
    public CompletableFuture<Path> savepoint(Path parent) {
        return cluster.triggerSavepoint(id, "file://" + parent, false, SavepointFormatType.NATIVE)
                .handle((location, failure) -> {
                    if (failure != null) {
                        throw JobFailures.explain(failure, paths).toException();
                    }
                    return Path.of(new org.apache.flink.core.fs.Path(location).getPath());
                });
    }

    private End endOf(JobResult result) {
        if (result.isSuccess()) {
            return new Finished();
        }
        return failed(result.getSerializedThrowable()
                .map(failure -> failure.deserializeError(getClass().getClassLoader()))
                .orElseGet(() -> new CancellationException("the job was cancelled")));
    }

    private End failed(Throwable failure) {
        LOG.debug("The job failed", failure);
        return new Failed(JobFailures.explain(failure, paths));
    }

    private static boolean await(Future<?> future, Duration timeout) {
        try {
            Uninterruptibles.getUninterruptibly(future, timeout);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Flink did not do as asked", e);
            return false;
        }
    }
}
