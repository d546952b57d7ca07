package dev.tailrace.connector.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.PartitionPaths;
import dev.tailrace.connector.lake.TableLock;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * One batch INSERT into a table. An overwrite replaces only the files that were there when it began, and that its query
 * saw, so what a stream adds meanwhile stays. Once its manifest is written, whoever comes next can finish it.
 */
public final class Rewrite implements AutoCloseable {
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final String RECEIPT = "rewritten-";

    private record Manifest(List<String> replaced, List<String> partitions) {}

    private final HiveTable table;
    private final Closeable lock;
    private boolean committed;

    private Rewrite(HiveTable table, Closeable lock) {
        this.table = table;
        this.lock = lock;
    }

    /** Waits for one that is under way, and finishes one that was killed. */
    public static Rewrite begin(HiveTable table) throws IOException {
        Optional<Closeable> lock = TableLock.tryAcquire(table.location(), TableLock.WHOLE);
        for (; lock.isEmpty(); lock = TableLock.tryAcquire(table.location(), TableLock.WHOLE)) {
            Uninterruptibles.sleepUninterruptibly(RETRY);
        }
        try {
            settle(table);
        } catch (IOException | RuntimeException e) {
            lock.get().close();
            throw e;
        }
        return new Rewrite(table, lock.get());
    }

    /** Finishes one that was killed, unless another process is at it. */
    public static void recover(HiveTable table) throws IOException {
        if (isPublishing(table)) {
            Optional<Closeable> lock = TableLock.tryAcquire(table.location(), TableLock.WHOLE);
            if (lock.isPresent()) {
                new Rewrite(table, lock.get()).close();
            }
        }
    }

    /** The table's files, never from the middle of a rewrite. */
    static SortedMap<String, FileStatus> listFiles(HiveTable table) throws IOException {
        while (true) {
            recover(table);
            List<Path> before = receipts(table);
            SortedMap<String, FileStatus> files = TableFiles.list(table.location());
            if (!isPublishing(table) && receipts(table).equals(before)) {
                return files;
            }
            Uninterruptibles.sleepUninterruptibly(RETRY);
        }
    }

    static Path stagingOf(HiveTable table) {
        return new Path(homeOf(table), "files");
    }

    /**
     * Publishes what the job has staged.
     *
     * @param before the files that may be replaced; none for an INSERT INTO
     * @param named the partition values that the statement gives
     */
    public void commit(Set<String> before, Map<String, String> named) throws IOException {
        Set<String> partitions = TableFiles.list(stagingOf(table)).keySet().stream()
                .map(TableFiles::partitionOf)
                .collect(Collectors.toCollection(TreeSet::new));
        PartitionPaths spelling = new PartitionPaths(table.storedType(), table.storedPartitionKeys());
        // As in Hive, a partition that is named in full is replaced even by no rows.
        if (named.size() == table.partitionKeys().size()) {
            Map<String, String> values = new LinkedHashMap<>();
            table.partitionKeys().forEach(key -> values.put(key.toLowerCase(Locale.ROOT), named.get(key)));
            partitions.add(spelling.normalized(PartitionPaths.of(values)));
        }
        Manifest manifest = new Manifest(
                before.stream()
                        .filter(file -> partitions.contains(spelling.normalized(TableFiles.partitionOf(file))))
                        .toList(),
                List.copyOf(partitions));
        Path draft = new Path(homeOf(table), "draft");
        try (FSDataOutputStream out = draft.getFileSystem().create(draft, FileSystem.WriteMode.OVERWRITE)) {
            out.write(StateJson.write(manifest).getBytes(UTF_8));
            out.sync();
        }
        try {
            Directories.rename(draft, manifestOf(table));
        } catch (IOException e) {
            // Only the sync or the answer may have failed. The insert then stands, and must not be repeated.
            if (!isPublishing(table)) {
                throw e;
            }
        }
        committed = true;
    }

    /** Carries out what was committed, and discards what was not. */
    @Override
    public void close() throws IOException {
        try (lock) {
            settle(table);
        } catch (IOException | ProblemException e) {
            if (!committed) {
                throw e;
            }
            throw ErrorCode.LAKE_UNREACHABLE.failure(
                    "the insert into %s is committed, and could not be finished: %s"
                            .formatted(table, Causes.rootMessage(e)),
                    "do not repeat it; the next query of the table finishes it");
        }
    }

    private static void settle(HiveTable table) throws IOException {
        FileSystem files = table.location().getFileSystem();
        if (isPublishing(table)) {
            Manifest manifest;
            try (InputStream in = files.open(manifestOf(table))) {
                manifest = StateJson.read(new String(in.readAllBytes(), UTF_8), Manifest.class);
            }
            TableFiles.publish(stagingOf(table), table.location());
            for (String file : manifest.replaced()) {
                Path path = new Path(table.location() + "/" + file);
                if (!files.delete(path, false) && files.exists(path)) {
                    throw new IOException(path + " cannot be deleted");
                }
            }
            List<Path> older = receipts(table);
            files.mkdirs(new Path(homeOf(table).getParent(), RECEIPT + UUID.randomUUID()));
            for (Path receipt : older) {
                files.delete(receipt, true);
            }
            new PartitionCommits(table).commit(manifest.partitions());
        }
        files.delete(homeOf(table), true);
    }

    /** Each rewrite leaves a new one, which tells a reader that its listing may hold a part of that rewrite. */
    private static List<Path> receipts(HiveTable table) throws IOException {
        return Directories.children(homeOf(table).getParent()).stream()
                .map(FileStatus::getPath)
                .filter(path -> path.getName().startsWith(RECEIPT))
                .toList();
    }

    private static boolean isPublishing(HiveTable table) throws IOException {
        return table.location().getFileSystem().exists(manifestOf(table));
    }

    private static Path homeOf(HiveTable table) {
        return new Path(table.location(), Locations.WORK + "/rewrite");
    }

    private static Path manifestOf(HiveTable table) {
        return new Path(homeOf(table), "manifest");
    }
}
