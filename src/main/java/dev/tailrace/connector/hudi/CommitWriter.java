package dev.tailrace.connector.hudi;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.Closer;
import dev.tailrace.connector.commit.Batch;
import dev.tailrace.connector.commit.BatchTarget;
import dev.tailrace.connector.commit.SinkProgress;
import dev.tailrace.connector.lake.LakeFence;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.MetastorePartitions;
import dev.tailrace.connector.lake.TableLock;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;

/** Makes a Hudi commit of each group of a checkpoint's changes, and stamps it, so that a replay can pass over it. */
final class CommitWriter implements BatchTarget.Writer {
    private final HudiTable table;
    private final String id;
    private final Closer resources = Closer.create();
    private final HoodieTableMetaClient stored;
    private final WriteEngine engine;
    private final HoodieJavaWriteClient<IndexedRecord> client;
    private final Buckets buckets;
    private final FileWrites files;
    private final TableServices services;
    private final MetastorePartitions partitions;
    private final LakeFence fence;
    private Stamp last;
    /** The time of the newest commit that this writer has seen. */
    private String newest = "";

    /** A batch job has a new id, which is not looked for. */
    CommitWriter(HudiTable table, String id, boolean batchJob, RunOptions run, Path scratch) throws IOException {
        this.table = table;
        this.id = id;
        this.fence = new LakeFence(table.output(), run);
        resources.register(fence::close);
        try {
            resources.register(TableLock.tryAcquire(table.location(), TableLock.WHOLE)
                    .orElseThrow(() -> ErrorCode.LAKE_UNREACHABLE.failure(
                            "another job is writing " + table, "stop it, or give this one its own 'path'")));
            stored = NewTable.createIfMissing(table);
            TableLayout.check(table, stored);
            checkClock();
            last = batchJob ? stamp(0, 0) : Stamp.newestOf(id, stored).orElse(stamp(0, 0));
            HoodieWriteConfig config = WriteSettings.of(table, stored, scratch);
            engine = new WriteEngine(stored.getStorageConf());
            client = new HoodieJavaWriteClient<>(engine, config);
            resources.register(client::close);
            services = new TableServices(table, stored, config);
            resources.register(services::close);
            buckets = new Buckets(table, TableLayout.orderingOf(stored));
            files = new FileWrites(table.type(), config);
            partitions = new MetastorePartitions(table.metastore(), new HiveSync(table)::entriesIn);
        } catch (IOException | RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    @Override
    public void resume(List<Batch> batches, SinkProgress saved) throws Exception {
        saved.check(last.checkpointId(), table + " in " + table.location(), "delete that directory");
        checkTimeline();
        if (saved.sealed() > 0) {
            fence.checkBeforeRows();
        }
        if (table.metastore().isPresent()) {
            partitions.register(new StoredTable(stored).partitions());
        }
        write(batches);
    }

    @Override
    public void write(List<Batch> batches) throws Exception {
        for (Batch batch : batches) {
            AtomicInteger groups = new AtomicInteger();
            batch.forEachGroup(changes -> write(batch.checkpointId(), groups.incrementAndGet(), changes));
        }
        services.tend();
    }

    @Override
    public void check() {
        checkTimeline();
        fence.checkWhileIdle();
    }

    /** Unless the table has that group already. */
    void write(long checkpointId, int group, List<RowData> changes) throws IOException {
        Stamp stamp = stamp(checkpointId, group);
        if (stamp.isAfter(last)) {
            commit(changes, stamp);
        }
    }

    @Override
    public void finish() throws Exception {
        services.await();
        services.tend();
        services.await();
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }

    private void commit(List<RowData> changes, Stamp stamp) throws IOException {
        checkTimeline();
        fence.checkBeforeRows();
        Map<Buckets.FileGroup, Map<String, RowData>> groups = buckets.sort(changes);
        // This also rolls back what a killed run left half written.
        String commit = client.startCommit(stored.getCommitActionType());
        client.transitionInflight(commit);
        client.setOperationType(WriteOperationType.UPSERT);
        HoodieJavaTable<IndexedRecord> current = HoodieJavaTable.create(client.getConfig(), engine);
        List<WriteStatus> written = new ArrayList<>();
        for (Map.Entry<Buckets.FileGroup, Map<String, RowData>> group : groups.entrySet()) {
            written.addAll(files.write(current, commit, group.getKey(), group.getValue()));
        }
        // Hudi notes a row that it could not write, and would commit the others.
        checkState(written.stream().noneMatch(WriteStatus::hasErrors), "Hudi could not write some rows of %s", table);
        checkState(
                client.commit(commit, written, Option.of(stamp.asMetadata()), stored.getCommitActionType(), Map.of()),
                "Hudi did not commit");
        last = stamp;
        newest = commit;
        services.committed();
        partitions.registerNew(
                groups.keySet().stream().map(Buckets.FileGroup::partition).toList());
    }

    /** Hudi never archives the newest commit, so only a table that was put back or deleted lacks it. */
    private void checkTimeline() {
        String found = "";
        try {
            if (table.location().getFileSystem().exists(HudiStorage.homeOf(table))) {
                stored.reloadActiveTimeline();
                found = StoredTable.writes(stored)
                        .lastInstant()
                        .map(HoodieInstant::requestedTime)
                        .orElse("");
            }
        } catch (IOException e) {
            throw Locations.failure(table.location(), e);
        }
        if (found.compareTo(newest) < 0) {
            throw SinkProgress.behind(table + " in " + table.location());
        }
        newest = found;
    }

    /** Readers order commits by their times, and would take a new one for older than what it replaces. */
    private void checkClock() {
        String now = HoodieInstantTimeGenerator.formatDateBasedOnTimeZone(Date.from(Instant.now()));
        String latest = stored.getActiveTimeline()
                .getInstantsAsStream()
                .map(commit -> requireNonNullElse(commit.getCompletionTime(), commit.requestedTime()))
                .max(Comparator.naturalOrder())
                .orElse("");
        if (latest.compareTo(now) > 0) {
            throw ErrorCode.LAKE_UNREACHABLE.failure(
                    "%s has a commit of %s UTC, and this machine's clock says %s".formatted(table, latest, now),
                    "correct the clock, or wait until it has passed that time");
        }
    }

    private Stamp stamp(long checkpointId, int group) {
        return new Stamp(id, checkpointId, group, table.options().get(HudiOptions.BUCKETS), table.updating());
    }
}
