package dev.tailrace.engine.embedded;

import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.engine.JobFailures;
import dev.tailrace.plan.BatchStatements;
import dev.tailrace.plan.FlinkOptions;
import dev.tailrace.script.Script;
import dev.tailrace.settings.Settings;
import java.nio.file.Path;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/** Runs a batch script's jobs on an embedded cluster, which starts with the first. */
public final class BatchEngine implements AutoCloseable {
    private final Settings settings;
    private final Script script;
    private final Configuration options;
    private final StatePaths scratch;
    private @Nullable MiniCluster cluster;

    public BatchEngine(Settings settings, Script script, Path scratch) {
        this.settings = settings;
        this.script = script;
        this.options = FlinkOptions.of(settings, script, RuntimeExecutionMode.BATCH);
        this.scratch = new StatePaths(scratch);
    }

    public void run(BatchStatements.Listener listener) {
        new BatchStatements(settings, script, scratch.root(), listener, this::execute).run();
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.closeAsync().join();
        }
    }

    private void execute(StreamGraph graph) {
        try {
            if (cluster == null) {
                cluster = new LoopbackCluster(options, scratch.root(), new JobMetrics((name, rows) -> {}));
                cluster.start();
            }
            cluster.executeJobBlocking(graph.getJobGraph(getClass().getClassLoader(), new JobID()));
        } catch (Exception e) {
            throw JobFailures.explain(e, scratch).toException();
        }
    }
}
