package dev.tailrace.engine.embedded;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.checkpoint.OrphanFileCleaner;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.engine.Engine;
import dev.tailrace.engine.FlinkJob;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.JobFailures;
import dev.tailrace.engine.Readings;
import dev.tailrace.plan.Plan;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs jobs on one Flink cluster inside this process, started with the first job. */
public final class EmbeddedEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedEngine.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final StatePaths paths;
    private final Configuration options;
    private final EndedViews endedViews;
    private final JobMetrics metrics;
    private volatile @Nullable MiniCluster cluster;
    private @Nullable Job job;

    public EmbeddedEngine(StatePaths paths, Plan plan) {
        this.paths = paths;
        this.endedViews = new EndedViews(paths);
        this.metrics = new JobMetrics(endedViews::keep);
        this.options = NetworkBuffers.sizedFor(plan);
        ManagedMemory.reserve(options, plan.graph());
    }

    @Override
    public void prepare() {
        if (cluster == null) {
            new Thread(this::startClusterEarly, "cluster-start").start();
        }
    }

    @Override
    public Job start(Plan plan, Optional<SavedState> from, RunOptions runOptions) {
        if (job != null && job.end().isEmpty()) {
            throw JobFailures.previousJobRuns();
        }
        try {
            OrphanFileCleaner.remove(paths, from);
            MiniCluster running = cluster();
            JobID id = new JobID();
            running.submitJob(plan.jobGraph(id, from, runOptions)).get();
            job = new FlinkJob(
                    new MiniClusterClient(plan.options(), running),
                    id,
                    paths,
                    running.requestJobResult(id)
                            .handle((result, lost) ->
                                    lost == null ? FlinkJob.endOf(result, paths) : FlinkJob.failed(lost, paths)),
                    () -> metrics.lastCheckpointId(id));
            return job;
        } catch (Exception e) {
            throw JobFailures.explain(e, paths).toException();
        }
    }

    @Override
    public Readings readings() {
        return metrics.read();
    }

    @Override
    public Optional<ViewRows> view(String name) {
        return metrics.view(name).or(() -> endedViews.find(name));
    }

    @Override
    public boolean isAlive() {
        MiniCluster running = cluster;
        // After a fatal error the task manager shuts itself down, and nothing brings it back.
        return running == null || (running.isRunning() && metrics.hasTaskManager());
    }

    @Override
    public synchronized void close() {
        MiniCluster running = cluster;
        if (running != null) {
            try {
                Uninterruptibles.getUninterruptibly(running.closeAsync(), PATIENCE);
            } catch (ExecutionException | TimeoutException e) {
                LOG.debug("Flink did not shut down cleanly", e);
            }
        }
    }

    private void startClusterEarly() {
        try {
            cluster();
        } catch (Exception e) {
            LOG.debug("Flink did not start. The job's start tries again, and reports why", e);
        }
    }

    private synchronized MiniCluster cluster() throws Exception {
        MiniCluster running = cluster;
        if (running == null) {
            running = new LoopbackCluster(options, paths.work(), metrics);
            running.start();
            cluster = running;
        }
        return running;
    }
}
