package dev.tailrace.engine.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.checkpoint.OrphanFileCleaner;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.checkpoint.StorageOwner;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.engine.Engine;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.JobFailures;
import dev.tailrace.engine.Readings;
import dev.tailrace.engine.Samples;
import dev.tailrace.plan.Plan;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.client.DuplicateJobSubmissionException;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs on a session cluster. A job's id is four numbers, for its storage, its state directory, its attempt and its
 * plan's revision, so a restarted service finds its job in the cluster's own list.
 */
public final class ClusterEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterEngine.class);
    private static final Duration UPLOAD_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    private final SessionCluster cluster;
    private final StatePaths paths;
    private final Plan firstPlan;
    private final int storage;
    private final int owner;

    /** A submission with no answer may yet arrive. The next has the same id, so that they cannot both run. */
    private @Nullable JobID unanswered;

    private Samples retired = Samples.NONE;
    private @Nullable ClusterJobWatch watched;

    public ClusterEngine(URI address, StatePaths paths, Plan plan) {
        this.cluster = new SessionCluster(address, plan.options());
        this.paths = paths;
        this.firstPlan = plan;
        this.storage = Hashing.sha256()
                .hashString(paths.storage() + plan.options().get(PipelineOptions.NAME), UTF_8)
                .asInt();
        this.owner = StorageOwner.idOf(paths).hashCode();
    }

    @Override
    public Optional<Job> rejoin(Plan plan, RunOptions options) {
        cluster.checkVersion();
        Collection<JobStatusMessage> all = list();
        Optional<ClusterNote> note = ClusterNote.read(paths);
        for (JobStatusMessage job : all) {
            JobID id = job.getJobId();
            boolean running = !job.getJobState().isGloballyTerminalState();
            if (running && (int) (id.getUpperPart() >> Integer.SIZE) == storage && !isOurs(id)) {
                throw ErrorCode.STATE_LOCKED.failure(
                        "the job %s, from another state directory, is running with the same checkpoints".formatted(id),
                        "stop its service, or cancel it on the cluster");
            }
            boolean fits = running
                    ? (int) id.getLowerPart() == revision(plan, options)
                            && !options.repairs()
                            && running(all).size() == 1
                    : job.getJobState() == JobStatus.FINISHED && !sawEndOf(id);
            if (fits && note.isPresent() && note.get().job().equals(id.toString())) {
                LOG.info("Found the job {}", id);
                return Optional.of(watch(id, plan, note.get().checkpointBefore()));
            }
        }
        stop(running(all));
        return Optional.empty();
    }

    @Override
    public void stopUnwatched() {
        if (ClusterNote.read(paths).isPresent()) {
            stop(running(list()));
        }
    }

    @Override
    public Job start(Plan plan, Optional<SavedState> from, RunOptions options) {
        if (unanswered == null) {
            OrphanFileCleaner.remove(paths, from);
        }
        JobID id = requireNonNullElse(
                unanswered,
                new JobID(pair(ThreadLocalRandom.current().nextInt(), revision(plan, options)), pair(storage, owner)));
        JobGraph graph = plan.jobGraph(id, from, options);
        long checkpointBefore =
                from.filter(SavedState::owned).map(SavedState::id).orElse(0L);
        new ClusterNote(cluster.address().toString(), id.toString(), checkpointBefore).write(paths);
        try {
            JobJars.of(plan).forEach(jar -> graph.addJar(new Path(jar.toUri())));
            Uninterruptibles.getUninterruptibly(cluster.client().submitJob(graph), UPLOAD_TIMEOUT);
        } catch (IOException | URISyntaxException | ExecutionException | TimeoutException e) {
            unanswered =
                    Causes.rootMessage(e).contains(DuplicateJobSubmissionException.class.getSimpleName()) ? null : id;
            throw cluster.unreachable(e);
        }
        unanswered = null;
        return watch(id, plan, checkpointBefore);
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

    private Collection<JobStatusMessage> list() {
        Collection<JobStatusMessage> jobs = cluster.ask(RestClusterClient::listJobs);
        if (jobs.stream().anyMatch(job -> job.getJobId().equals(unanswered))) {
            unanswered = null;
        }
        return jobs;
    }

    private List<JobID> running(Collection<JobStatusMessage> jobs) {
        return jobs.stream()
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .map(JobStatusMessage::getJobId)
                .filter(this::isOurs)
                .toList();
    }

    private boolean isOurs(JobID id) {
        return (int) id.getUpperPart() == owner;
    }

    private synchronized boolean sawEndOf(JobID id) {
        return watched != null && watched.id().equals(id) && watched.sawEnd();
    }

    private static int revision(Plan plan, RunOptions options) {
        return Objects.hash(plan.revision(), options.rowsPerSecond());
    }

    private static long pair(int high, int low) {
        return ((long) high << Integer.SIZE) | Integer.toUnsignedLong(low);
    }

    private void stop(List<JobID> jobs) {
        for (JobID id : jobs) {
            LOG.info("Stopping the job {}, which was left running", id);
            watch(id, firstPlan, 0).stop(STOP_TIMEOUT);
        }
        if (!jobs.isEmpty() && !running(list()).isEmpty()) {
            throw JobFailures.previousJobRuns();
        }
        if (unanswered == null) {
            ClusterNote.remove(paths);
        }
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
