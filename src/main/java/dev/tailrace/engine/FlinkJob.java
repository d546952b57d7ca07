package dev.tailrace.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.checkpoint.StatePaths;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commands a job, on the embedded cluster or on another. */
public final class FlinkJob implements Job {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkJob.class);
    private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofMillis(50);

    private final ClusterClient<?> cluster;
    private final JobID id;
    private final StatePaths paths;
    private final CompletableFuture<End> end;
    private final Supplier<OptionalLong> lastCheckpointId;
    private Future<?> requested = CompletableFuture.completedFuture("");

    public FlinkJob(
            ClusterClient<?> cluster,
            JobID id,
            StatePaths paths,
            CompletableFuture<End> end,
            Supplier<OptionalLong> lastCheckpointId) {
        this.cluster = cluster;
        this.id = id;
        this.paths = paths;
        this.end = end;
        this.lastCheckpointId = lastCheckpointId;
    }

    @Override
    public Optional<End> end() {
        return Optional.ofNullable(end.getNow(null));
    }

    @Override
    public OptionalLong lastCheckpointId() {
        return lastCheckpointId.get();
    }

    @Override
    public void requestCheckpoint() {
        if (requested.isDone()) {
            requested = cluster.triggerCheckpoint(id, CheckpointType.CONFIGURED);
        }
    }

    @Override
    public boolean stop(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!end.isDone() && System.nanoTime() < deadline) {
            CompletableFuture<String> saved =
                    cluster.stopWithSavepoint(id, false, paths.checkpoints().toString(), SavepointFormatType.NATIVE);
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
            await(cluster.cancel(id), CANCEL_TIMEOUT);
            await(end, CANCEL_TIMEOUT);
        }
    }

    @Override
    public CompletableFuture<String> savepoint() {
        return cluster.triggerSavepoint(id, paths.savepoints().toString(), SavepointFormatType.NATIVE)
                .handle((location, failure) -> {
                    if (failure != null) {
                        throw JobFailures.explain(failure, paths).toException();
                    }
                    return StatePaths.display(new Path(location));
                });
    }

    public static End endOf(JobResult result, StatePaths paths) {
        if (result.isSuccess()) {
            return new Finished();
        }
        return failed(
                result.getSerializedThrowable()
                        .map(failure -> failure.deserializeError(FlinkJob.class.getClassLoader()))
                        .orElseGet(() -> new CancellationException("the job was cancelled")),
                paths);
    }

    public static End failed(Throwable failure, StatePaths paths) {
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
