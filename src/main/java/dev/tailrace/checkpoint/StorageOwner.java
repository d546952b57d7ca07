package dev.tailrace.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * Ties checkpoints that lie elsewhere to one state directory, whose lock then guards them too. Two services that
 * shared them would delete each other's files.
 */
public final class StorageOwner {
    private static final String FILE = "id";

    private StorageOwner() {}

    /** Only while the state directory is locked. */
    public static void claim(StatePaths paths) {
        if (paths.equals(new StatePaths(paths.root()))) {
            return;
        }
        try {
            Path owners = new Path(paths.storage(), "owners");
            Path ours = new Path(owners, idOf(paths));
            FileSystem files = owners.getFileSystem();
            // Of two that start at the same moment, at least one sees the other.
            files.mkdirs(ours);
            if (files.listStatus(owners).length > 1) {
                files.delete(ours, true);
                throw ErrorCode.STATE_LOCKED.failure(
                        "the checkpoints in %s belong to another state directory".formatted(paths.location()),
                        "give this pipeline its own TAILRACE_NAME or TAILRACE_CHECKPOINT_DIR; or, if that directory is lost, delete %s to go on from them"
                                .formatted(StatePaths.display(owners)));
            }
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** Changes nothing. Empty if the directory has no id yet. */
    public static Optional<String> existingIdOf(StatePaths paths) {
        return Files.exists(paths.root().resolve(FILE)) ? Optional.of(idOf(paths)) : Optional.empty();
    }

    /** Tells the state directory from every other, wherever it is mounted. */
    public static String idOf(StatePaths paths) {
        java.nio.file.Path file = paths.root().resolve(FILE);
        try {
            if (!Files.exists(file)) {
                StatePaths.replace(file, UUID.randomUUID().toString().getBytes(UTF_8));
            }
            return Files.readString(file);
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }
}
