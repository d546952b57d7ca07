package dev.tailrace.connector.hudi;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.storage.StoragePath;

/** What one commit changed, as upserts and as deletes by key. */
final class CommitChanges {
    private final StoredTable table;
    private final SliceReader reader;
    private final BiFunction<String, String, RowData> deletes;
    private final String previous;
    private final HoodieInstant commit;

    CommitChanges(
            StoredTable table,
            SliceReader reader,
            BiFunction<String, String, RowData> deletes,
            String previous,
            HoodieInstant commit) {
        this.table = table;
        this.reader = reader;
        this.deletes = deletes;
        this.previous = previous;
        this.commit = commit;
    }

    /** All deletes go first, since a row that moves to another partition is deleted from its old one. */
    void emit(Predicate<Buckets.FileGroup> wanted, Consumer<RowData> output) throws IOException {
        Map<Buckets.FileGroup, List<HoodieWriteStat>> groups = Maps.filterKeys(
                table.filesOf(commit).stream()
                        .collect(groupingBy(file -> new Buckets.FileGroup(file.getPartitionPath(), file.getFileId()))),
                wanted::test);
        for (Map.Entry<Buckets.FileGroup, List<HoodieWriteStat>> group : groups.entrySet()) {
            if (group.getValue().stream().anyMatch(file -> file.getNumDeletes() > 0)) {
                deletedKeys(group.getKey(), group.getValue())
                        .forEach(key ->
                                output.accept(deletes.apply(group.getKey().partition(), key)));
            }
        }
        String time = commit.requestedTime();
        SliceReader.Listener upserts = (key, written, row) -> {
            if (row != null && written.equals(time)) {
                row.setRowKind(RowKind.UPDATE_AFTER);
                output.accept(row);
            }
        };
        for (Map.Entry<Buckets.FileGroup, List<HoodieWriteStat>> group : groups.entrySet()) {
            if (logsTellAll(group.getValue())) {
                reader.changes(logsOf(group.getKey(), group.getValue()), time, upserts);
            } else {
                rowsAt(group.getKey(), time, upserts);
            }
        }
    }

    private Set<String> deletedKeys(Buckets.FileGroup group, List<HoodieWriteStat> files) throws IOException {
        Set<String> deleted = new HashSet<>();
        if (logsTellAll(files)) {
            reader.changes(logsOf(group, files), commit.requestedTime(), (key, written, row) -> {
                if (row == null) {
                    deleted.add(key);
                }
            });
        } else {
            rowsAt(group, previous, (key, written, row) -> deleted.add(key));
            rowsAt(group, commit.requestedTime(), (key, written, row) -> deleted.remove(key));
        }
        return deleted;
    }

    /** With a precombine field, a logged row may have lost against an older one. */
    private boolean logsTellAll(List<HoodieWriteStat> files) {
        return TableLayout.orderingOf(table.client()).isEmpty()
                && files.stream().allMatch(file -> FSUtils.isLogFile(new StoragePath(file.getPath())));
    }

    private FileSlice logsOf(Buckets.FileGroup group, List<HoodieWriteStat> files) {
        FileSlice logs = new FileSlice(group.partition(), commit.requestedTime(), group.fileId());
        files.forEach(file ->
                logs.addLogFile(new HoodieLogFile(new StoragePath(table.client().getBasePath(), file.getPath()))));
        return logs;
    }

    private void rowsAt(Buckets.FileGroup group, String time, SliceReader.Listener listener) throws IOException {
        Optional<FileSlice> slice = table.slice(group, time);
        table.checkRetained(commit.requestedTime());
        if (slice.isPresent()) {
            reader.rows(slice.get(), time, listener);
        }
    }
}
