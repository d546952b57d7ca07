package dev.tailrace.connector.hive;

import dev.tailrace.connector.io.Directories;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** The files of a table's directory, or of a staged tree of the same shape, by their paths below it. */
final class TableFiles {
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
            Directories.rename(file.getValue().getPath(), new Path(table + "/" + file.getKey()));
        }
        files.delete(staged, true);
    }

    private static void collect(Path directory, String prefix, SortedMap<String, FileStatus> files) throws IOException {
        for (FileStatus child : Directories.children(directory)) {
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
