package dev.tailrace.connector.hudi;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;

/** Compacts and cleans on a thread of its own, so that the stream goes on meanwhile. */
final class TableServices implements AutoCloseable {
    private static final int COMMITS_PER_CLEANING = 10;

    /** Hudi's parallel streams stay in the pool that they are started from, and so hold one file group at a time. */
    private final ExecutorService thread = new ForkJoinPool(1);

    private final HoodieJavaWriteClient<IndexedRecord> client;
    private final WriteEngine engine;
    private final HoodieTableMetaClient stored;
    private final int commitsPerCompaction;
    private Future<?> running = CompletableFuture.completedFuture("");

    // How many there were before this writer is not known, so the first round does everything.
    private long commitsSinceCompaction = Integer.MAX_VALUE;
    private long commitsSinceCleaning = COMMITS_PER_CLEANING;

    TableServices(HudiTable table, HoodieTableMetaClient stored, HoodieWriteConfig config) {
        this.stored = stored;
        this.commitsPerCompaction = table.tableType() == HoodieTableType.MERGE_ON_READ
                        && table.options().get(HudiOptions.COMPACTS)
                ? table.options().get(HudiOptions.COMMITS_PER_COMPACTION)
                : 0;
        this.engine = new WriteEngine(stored.getStorageConf());
        this.client = new HoodieJavaWriteClient<>(engine, config);
    }

    void committed() {
        commitsSinceCompaction++;
        commitsSinceCleaning++;
    }

    /** Starts what is due. Only between commits, because it changes the timeline. */
    void tend() throws ExecutionException, InterruptedException {
        if (!running.isDone()) {
            return;
        }
        running.get();
        boolean cleans = commitsSinceCleaning >= COMMITS_PER_CLEANING;
        if (cleans) {
            commitsSinceCleaning = 0;
            client.archive();
        }
        List<String> compactions = dueCompactions();
        if (cleans || !compactions.isEmpty()) {
            running = thread.submit(() -> {
                compactions.forEach(plan -> client.compact(plan, true));
                if (cleans) {
                    client.clean();
                }
            });
        }
    }

    void await() throws ExecutionException, InterruptedException {
        running.get();
    }

    /** The next writer takes up an unfinished compaction, and must not meet this thread there. */
    @Override
    public void close() {
        engine.stop();
        thread.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(thread);
        client.close();
    }

    private List<String> dueCompactions() {
        if (commitsPerCompaction == 0 || commitsSinceCompaction < commitsPerCompaction) {
            return List.of();
        }
        if (unfinishedCompactions().isEmpty()) {
            commitsSinceCompaction = 0;
            client.scheduleCompaction(Option.empty());
        }
        return unfinishedCompactions();
    }

    private List<String> unfinishedCompactions() {
        return stored.reloadActiveTimeline()
                .filterPendingCompactionTimeline()
                .getInstantsAsStream()
                .map(HoodieInstant::requestedTime)
                .toList();
    }
}
