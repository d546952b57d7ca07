package dev.tailrace.connector.hudi;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.CleanerUtils;

/** A table's commits and files, as its timeline stood when this was made. */
final class StoredTable {
    private static final String BEGINNING = "0";

    private final HoodieTableMetaClient stored;
    private final HoodieTimeline writes;
    private final HoodieLocalEngineContext engine;
    private final HoodieTableFileSystemView files;

    StoredTable(HoodieTableMetaClient stored) {
        this.stored = stored;
        this.engine = new HoodieLocalEngineContext(stored.getStorageConf());
        this.files = HoodieTableFileSystemView.fileListingBasedFileSystemView(
                engine,
                stored,
                stored.reloadActiveTimeline()
                        .filterCompletedAndCompactionInstants()
                        .getWriteTimeline());
        this.writes = writes(stored);
    }

    /** The commits that brought rows, oldest first. In a MERGE_ON_READ table the others are compactions. */
    static HoodieTimeline writes(HoodieTableMetaClient stored) {
        return stored.getActiveTimeline()
                .getTimelineOfActions(Set.of(stored.getCommitActionType()))
                .filterCompletedInstants();
    }

    HoodieTableMetaClient client() {
        return stored;
    }

    Optional<String> lastCommit() {
        return writes.lastInstant().toJavaOptional().map(HoodieInstant::requestedTime);
    }

    /** With compactions, which a read of base files alone goes by. */
    String lastChange() {
        return stored.getCommitsTimeline()
                .filterCompletedInstants()
                .lastInstant()
                .get()
                .requestedTime();
    }

    /** The last commit before a time, or {@link #BEGINNING}. */
    String commitBefore(String time) {
        return writes.findInstantsBefore(time)
                .lastInstant()
                .toJavaOptional()
                .map(HoodieInstant::requestedTime)
                .orElse(BEGINNING);
    }

    Optional<HoodieInstant> commitAfter(String commit) throws IOException {
        // Otherwise the next one on the timeline need not be the next that was made.
        if (commit.equals(BEGINNING)
                ? !stored.getStorage()
                        .listDirectEntries(stored.getArchivePath())
                        .isEmpty()
                : !writes.containsInstant(commit)) {
            throw gone("the commits behind " + commit);
        }
        if (!stored.getActiveTimeline()
                .getCompletedReplaceTimeline()
                .findInstantsAfter(commit)
                .empty()) {
            throw ErrorCode.LAKE_GAP.failure(
                    "another program overwrote or clustered the Hudi table in " + stored.getBasePath(),
                    Fixes.START_AGAIN);
        }
        return writes.findInstantsAfter(commit).firstInstant().toJavaOptional();
    }

    List<HoodieWriteStat> filesOf(HoodieInstant commit) throws IOException {
        return writes.readCommitMetadata(commit).getWriteStats();
    }

    List<String> partitions() {
        return FSUtils.getAllPartitionPaths(
                engine, stored, HoodieMetadataConfig.newBuilder().enable(false).build());
    }

    List<FileSlice> slices(String partition, String commit) {
        return files.getLatestMergedFileSlicesBeforeOrOn(partition, commit).toList();
    }

    Optional<FileSlice> slice(Buckets.FileGroup group, String commit) {
        return slices(group.partition(), commit).stream()
                .filter(slice -> slice.getFileId().equals(group.fileId()))
                .findAny();
    }

    /** To be called after files were listed: those that cleaning took are simply not among them. */
    void checkRetained(String commit) throws IOException {
        HoodieTimeline now = HoodieTableMetaClient.reload(stored).getActiveTimeline();
        Optional<HoodieInstant> cleaning =
                now.getCleanerTimeline().lastInstant().toJavaOptional();
        HoodieActionInstant earliest = cleaning.isEmpty()
                ? null
                : CleanerUtils.getCleanerPlan(stored, cleaning.get()).getEarliestInstantToRetain();
        if (!now.getCommitsTimeline().containsInstant(commit)
                || (earliest != null && commit.compareTo(earliest.getTimestamp()) < 0)) {
            throw gone("the commit " + commit);
        }
    }

    private ProblemException gone(String what) {
        return ErrorCode.LAKE_GAP.failure(
                "the Hudi table in %s no longer has %s, still to be read".formatted(stored.getBasePath(), what),
                "raise 'clean.retain_commits' where it is written, and " + Fixes.START_AGAIN);
    }
}
