package dev.tailrace.connector.hudi;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/**
 * Reads a table a file group or a commit at a time. A stream follows the commits between two file groups of its first
 * read, so that a large table need not be read before cleaning catches up with it.
 */
final class TableFollower {
    /**
     * How far the table has been read.
     *
     * @param commit the last one that was; empty before the start
     * @param unread the file groups whose rows are still to come
     */
    record Cursor(String commit, List<Buckets.FileGroup> unread) {
        static final Cursor START = new Cursor("", List.of());
    }

    private final HudiTable table;
    private final List<String> key;
    private final Path scratch;
    private final HadoopStorageConfiguration storage = HudiStorage.configuration();
    private Cursor cursor;

    /** With no key, the table is read once. */
    TableFollower(HudiTable table, List<String> key, Path scratch, Cursor cursor) {
        this.table = table;
        this.key = key;
        this.scratch = scratch;
        this.cursor = cursor;
    }

    Cursor cursor() {
        return cursor;
    }

    /** Returns whether there was anything to do. */
    boolean step(Consumer<RowData> output) throws IOException {
        Optional<StoredTable> opened = HudiStorage.open(table, storage).map(StoredTable::new);
        if (opened.isEmpty() && (key.isEmpty() || !cursor.equals(Cursor.START))) {
            throw ErrorCode.TABLE_NOT_FOUND.failure(
                    "there is no Hudi table in " + table.location(), "correct its 'path'");
        }
        if (cursor.equals(Cursor.START)) {
            cursor = opened.flatMap(StoredTable::lastCommit).isPresent() ? start(opened.get()) : cursor;
            return !cursor.equals(Cursor.START);
        }
        StoredTable stored = opened.orElseThrow();
        Optional<HoodieInstant> next = key.isEmpty() ? Optional.empty() : stored.commitAfter(cursor.commit());
        if (next.isPresent()) {
            follow(stored, next.get(), output);
        } else if (!cursor.unread().isEmpty()) {
            readNextGroup(stored, output);
        } else {
            return false;
        }
        return true;
    }

    /** Flink trusts a declared key, and would merge rows that share it. */
    private void checkKey(StoredTable stored) throws IOException {
        boolean rowsMove =
                Stamp.newest(stored.client()).filter(Stamp::changelog).isPresent();
        List<String> recordKey = TableLayout.keyOf(stored.client());
        List<String> withPartition = Stream.concat(
                        recordKey.stream(), TableLayout.partitionKeysOf(stored.client()).stream())
                .distinct()
                .toList();
        if (!Set.copyOf(key).equals(Set.copyOf(withPartition))
                && !(rowsMove && Set.copyOf(key).equals(Set.copyOf(recordKey)))) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "the declared key %s is not what tells the rows of %s apart".formatted(key, table),
                    "declare PRIMARY KEY (%s) NOT ENFORCED"
                            .formatted(String.join(", ", rowsMove ? recordKey : withPartition)));
        }
    }

    private Cursor start(StoredTable stored) throws IOException {
        if (!key.isEmpty()) {
            checkKey(stored);
        }
        String from = table.options().get(HudiOptions.START_COMMIT);
        if (!key.isEmpty() && !from.equalsIgnoreCase("earliest")) {
            String time = Strings.padEnd(from, HoodieInstantTimeGenerator.MILLIS_INSTANT_ID_LENGTH, '0');
            // Until the table has reached that time, its next commit may still lie before it.
            return stored.lastChange().compareTo(time) < 0
                    ? Cursor.START
                    : new Cursor(stored.commitBefore(time), List.of());
        }
        String commit =
                key.isEmpty() ? stored.lastChange() : stored.lastCommit().orElseThrow();
        return new Cursor(
                commit,
                stored.partitions().stream()
                        .flatMap(partition -> stored.slices(partition, commit).stream())
                        .map(slice -> new Buckets.FileGroup(slice.getPartitionPath(), slice.getFileId()))
                        .toList());
    }

    private void follow(StoredTable stored, HoodieInstant commit, Consumer<RowData> output) throws IOException {
        stored.checkRetained(commit.requestedTime());
        Set<Buckets.FileGroup> unread = Set.copyOf(cursor.unread());
        new CommitChanges(
                        stored,
                        new SliceReader(table, stored.client(), scratch),
                        deletes(stored),
                        cursor.commit(),
                        commit)
                .emit(group -> !unread.contains(group), output);
        cursor = new Cursor(commit.requestedTime(), cursor.unread());
    }

    /** From a partition and a record key, the row that deletes it. */
    private BiFunction<String, String, RowData> deletes(StoredTable stored) {
        RecordKeys keys = new RecordKeys(table.type(), TableLayout.keyOf(stored.client()));
        PartitionPaths partitions = new PartitionPaths(
                table.type(),
                TableLayout.partitionKeysOf(stored.client()).stream()
                        .filter(key::contains)
                        .toList());
        return (partition, recordKey) -> {
            GenericRowData row = keys.deleteOf(recordKey);
            partitions.fill(row, partition);
            return row;
        };
    }

    private void readNextGroup(StoredTable stored, Consumer<RowData> output) throws IOException {
        Optional<FileSlice> slice = stored.slice(cursor.unread().get(0), cursor.commit())
                .map(whole ->
                        key.isEmpty() && table.options().get(HudiOptions.QUERY) == HudiOptions.Query.READ_OPTIMIZED
                                ? whole.withLogFiles(false)
                                : whole);
        stored.checkRetained(cursor.commit());
        if (slice.isPresent()) {
            new SliceReader(table, stored.client(), scratch)
                    .rows(slice.get(), cursor.commit(), (recordKey, written, row) -> {
                        requireNonNull(row).setRowKind(key.isEmpty() ? RowKind.INSERT : RowKind.UPDATE_AFTER);
                        output.accept(row);
                    });
        }
        cursor = new Cursor(
                cursor.commit(),
                List.copyOf(cursor.unread().subList(1, cursor.unread().size())));
    }
}
