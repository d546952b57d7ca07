package dev.tailrace.connector.io;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** Calls to Flink's file systems that throw where those would answer null or false, and whose effect lasts. */
public final class Directories {
    private static final int MOST_ATTEMPTS = 100;
    private static final Duration RETRY = Duration.ofMillis(20);

    private Directories() {}

    /** Empty only if the directory is empty, or is not there. */
    public static List<FileStatus> children(Path directory) throws IOException {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            try {
                FileStatus[] children = directory.getFileSystem().listStatus(directory);
                if (children != null) {
                    return List.of(children);
                }
            } catch (FileNotFoundException e) {
                // Also when a child is deleted while the directory is listed.
            }
            if (!directory.getFileSystem().exists(directory)) {
                return List.of();
            }
            Uninterruptibles.sleepUninterruptibly(RETRY);
        }
        throw new IOException(directory + " cannot be listed");
    }

    /** Makes the new parent if need be. */
    public static void rename(Path from, Path to) throws IOException {
        FileSystem files = from.getFileSystem();
        files.mkdirs(to.getParent());
        if (!files.rename(from, to)) {
            throw new IOException("%s cannot be renamed to %s".formatted(from, to));
        }
        syncNameOf(to);
    }

    /** A local rename outlasts a loss of power only once its directory is synced. HDFS does that itself. */
    public static void syncNameOf(Path file) throws IOException {
        if (!file.getFileSystem().isDistributedFS()) {
            try (FileChannel directory =
                    FileChannel.open(Paths.get(file.getParent().getPath()))) {
                directory.force(true);
            }
        }
    }
}
