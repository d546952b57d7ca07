package dev.tailrace.connector.hive;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** The files of a table's directory, or of a staged tree of the same shape, by their paths below it. */
final class TableFiles {
    private static final int MOST_ATTEMPTS = 100;
    private static final Duration RETRY = Duration.ofMillis(100);

    private TableFiles() {}

    /** Without those that Hive passes over. */
    static SortedMap<String, FileStatus> list(Path root) throws IOException {
        SortedMap<String, FileStatus> files = new TreeMap<>();
        collect(root, "", files);
        return files;
    }

    static String partitionOf(String file) {
        return file.substring(0, Math.max(0, file.lastIndexOf('/')));
    }

    /** Moves a staged tree's files into the table. Doing it again after a crash moves the rest. */
    static void publish(Path staged, Path table) throws IOException {
        FileSystem files = table.getFileSystem();
        for (Map.Entry<String, FileStatus> file : list(staged).entrySet()) {
            rename(file.getValue().getPath(), new Path(table + "/" + file.getKey()));
        }
        files.delete(staged, true);
    }

    static void rename(Path from, Path to) throws IOException {
        FileSystem files = from.getFileSystem();
        files.mkdirs(to.getParent());
        if (!files.rename(from, to)) {
            throw new IOException("%s cannot be renamed to %s".formatted(from, to));
        }
    }

    /** Empty if there is no such directory. */
    static List<FileStatus> children(Path directory) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return List.of(requireNonNullElse(directory.getFileSystem().listStatus(directory), new FileStatus[0]));
            } catch (FileNotFoundException e) {
                // Also when a child is deleted while the directory is listed.
                if (!directory.getFileSystem().exists(directory)) {
                    return List.of();
                }
                if (attempt == MOST_ATTEMPTS) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(RETRY);
            }
        }
    }

    private static void collect(Path directory, String prefix, SortedMap<String, FileStatus> files) throws IOException {
        for (FileStatus child : children(directory)) {
            String name = child.getPath().getName();
            if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
                continue;
            }
            if (child.isDir()) {
                collect(child.getPath(), prefix + name + "/", files);
            } else {
                files.put(prefix + name, child);
            }
        }
    }
}
