package dev.tailrace.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs on a session cluster. A job's id tells whose it is, what it runs and which attempt it is, so the cluster's
 * own list is all that a restarted service needs to find it.
 */
final class ClusterEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterEngine.class);
    private static final Duration UPLOAD_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);
    private static final String DUPLICATE = "DuplicateJobSubmissionException";

    private final SessionCluster cluster;
    private final StatePaths paths;
    private final ClusterNote note;
    private final Plan firstPlan;
    private final long pipeline;
    private int attempt = new SecureRandom().nextInt();
    private Samples retired = Samples.NONE;
    private @Nullable ClusterJobWatch watched;

    ClusterEngine(URI address, StatePaths paths, Plan plan) {
        this.cluster = new SessionCluster(address, plan.options());
        this.paths = paths;
        this.note = new ClusterNote(paths);
        this.firstPlan = plan;
        this.pipeline = Hashing.sha256().hashString(paths.storage(), UTF_8).asLong();
    }

    @Override
    public Optional<Job> rejoin(Plan plan) {
        cluster.checkVersion();
        List<JobID> running = running();
        if (running.size() == 1 && (int) running.get(0).getLowerPart() == plan.revision() && !plan.repairs()) {
            LOG.info("Found the running job {}", running.get(0));
            note.write(cluster.address());
            return Optional.of(watch(running.get(0), plan, 0));
        }
        stop(running);
        return Optional.empty();
    }

    @Override
    public void stopUnwatched() {
        if (note.exists()) {
            stop(running());
        }
    }

    @Override
    public Job start(Plan plan, Optional<SavedState> from) {
        Leftovers.remove(paths, from);
        JobID id = new JobID(((long) attempt << Integer.SIZE) | Integer.toUnsignedLong(plan.revision()), pipeline);
        JobGraph graph = plan.jobGraph(id, from);
        note.write(cluster.address());
        try {
            JobJars.of(plan).forEach(jar -> graph.addJar(new Path(jar.toUri())));
            Uninterruptibles.getUninterruptibly(cluster.client().submitJob(graph), UPLOAD_TIMEOUT);
        } catch (IOException | URISyntaxException | ExecutionException | TimeoutException e) {
            // A request with no answer may yet arrive. Under the same id, it and the next cannot both run.
            attempt += Causes.rootMessage(e).contains(DUPLICATE) ? 1 : 0;
            throw cluster.unreachable(e);
        }
        attempt++;
        return watch(
                id, plan, from.filter(SavedState::owned).map(SavedState::id).orElse(0L));
    }

    @Override
    public synchronized Readings readings() {
        return (watched == null ? Samples.NONE : watched.samples())
                .after(retired)
                .toReadings();
    }

    @Override
    public Optional<ViewRows> view(String name) {
        return Optional.empty();
    }

    @Override
    public boolean isAlive() {
        return true;
    }

    @Override
    public void close() {
        cluster.close();
    }

    private List<JobID> running() {
        return cluster.ask(RestClusterClient::listJobs).stream()
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .map(JobStatusMessage::getJobId)
                .filter(id -> id.getUpperPart() == pipeline)
                .toList();
    }

    private void stop(List<JobID> jobs) {
        for (JobID id : jobs) {
            LOG.info("Stopping the job {}, which was left running", id);
            watch(id, firstPlan, 0).stop(STOP_TIMEOUT);
        }
        if (!jobs.isEmpty() && !running().isEmpty()) {
            throw new Problem(ErrorCode.JOB_FAILED, "the previous job has not ended yet", "wait; this is retried")
                    .toException();
        }
        note.remove();
    }

    private synchronized Job watch(JobID id, Plan plan, long checkpointBefore) {
        if (watched != null && !watched.id().equals(id)) {
            retired = watched.samples().lasting().after(retired);
        }
        ClusterJobWatch watch = new ClusterJobWatch(cluster, id, paths, plan, checkpointBefore);
        watched = watch;
        new ThreadFactoryBuilder()
                .setNameFormat("cluster-job")
                .setDaemon(true)
                .build()
                .newThread(watch)
                .start();
        return watch.job();
    }
}
