package dev.tailrace.engine;

import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** A file in the state directory, there for as long as a job may be running on a cluster. A job outlives its service. */
public record ClusterNote(StatePaths paths) {
    /** Stops unless the only job that may be running is one that this service can find. */
    public void checkReachableFrom(Optional<URI> cluster) {
        Optional<String> noted = read().filter(address -> !Optional.of(address).equals(cluster.map(URI::toString)));
        if (noted.isPresent()) {
            throw ErrorCode.STATE_LOCKED.failure(
                    "this pipeline's job may still be running on the cluster at " + noted.get(),
                    "run once more with TAILRACE_FLINK_CLUSTER=%s and stop with SIGTERM; or, if you know that the job is gone, delete %s"
                            .formatted(noted.get(), file()));
        }
    }

    boolean exists() {
        return Files.exists(file());
    }

    void write(URI cluster) {
        try {
            Files.writeString(file(), cluster + "\n", StandardOpenOption.CREATE, StandardOpenOption.SYNC);
        } catch (IOException e) {
            throw paths.unusable(e);
        }
    }

    void remove() {
        try {
            Files.deleteIfExists(file());
        } catch (IOException e) {
            throw paths.unusable(e);
        }
    }

    private Optional<String> read() {
        try {
            return Optional.of(Files.readString(file()).strip()).filter(address -> !address.isEmpty());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw paths.unusable(e);
        }
    }

    private Path file() {
        return paths.root().resolve("cluster");
    }
}
