package dev.tailrace.engine.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A file in the state directory, there for as long as a job may be running on a cluster. A job outlives its service.
 *
 * @param checkpointBefore the one that the job started from; zero for none
 */
public record ClusterNote(String cluster, String job, long checkpointBefore) {
    /** Throws if it may be running anywhere but on the given cluster. */
    public static boolean jobMayBeRunning(StatePaths paths, Optional<URI> cluster) {
        Optional<String> noted = read(paths).map(ClusterNote::cluster);
        if (noted.isPresent() && !noted.equals(cluster.map(URI::toString))) {
            throw ErrorCode.STATE_LOCKED.failure(
                    "this pipeline's job may still be running on the cluster at " + noted.get(),
                    "run once more with TAILRACE_FLINK_CLUSTER=%s and stop with SIGTERM; or, if you know that the job is gone, delete %s"
                            .formatted(noted.get(), file(paths)));
        }
        return noted.isPresent();
    }

    static Optional<ClusterNote> read(StatePaths paths) {
        try {
            return Optional.of(StateJson.read(Files.readString(file(paths)), ClusterNote.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    static void remove(StatePaths paths) {
        try {
            Files.deleteIfExists(file(paths));
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    void write(StatePaths paths) {
        try {
            StatePaths.replace(file(paths), StateJson.write(this).getBytes(UTF_8));
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    private static Path file(StatePaths paths) {
        return paths.root().resolve("cluster.json");
    }
}
