package dev.tailrace.pipeline;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.checkpoint.StorageOwner;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The state directory, held by this process alone. */
public final class StateDirectory implements AutoCloseable {

    /** Checkpoints hold rows of the tables. */
    private static final FileAttribute<Set<PosixFilePermission>> PRIVATE_DIRECTORY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

    private final StatePaths paths;
    private final FileChannel lock;
    private volatile StoredStatus stored;
    private boolean unwritten;

    private StateDirectory(StatePaths paths, FileChannel lock, StoredStatus stored) {
        this.paths = paths;
        this.lock = lock;
        this.stored = stored;
    }

    public static StateDirectory open(StatePaths paths) {
        Path root = paths.root();
        try {
            Files.createDirectories(root);
            // The system releases this lock when the process ends, however it ends.
            FileChannel lock =
                    FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                throw ErrorCode.STATE_LOCKED.failure(
                        "another process is using the state directory " + root,
                        "stop it, or give this pipeline its own TAILRACE_NAME or TAILRACE_STATE_DIR");
            }

            Optional<StoredStatus> stored = StoredStatus.read(root);
            if (stored.isEmpty() && Files.exists(paths.work()) && !Files.exists(root.resolve(StatePaths.CHECKPOINTS))) {
                throw ErrorCode.SETTING_INVALID.failure(
                        "%s already has a `work` directory that is not this product's".formatted(root),
                        "set TAILRACE_STATE_DIR to a directory of its own");
            }
            // First, since what a killed job left there may be what fills the disk.
            if (Files.exists(paths.work())) {
                MoreFiles.deleteDirectoryContents(paths.work(), RecursiveDeleteOption.ALLOW_INSECURE);
            }
            StateDirectory directory = new StateDirectory(paths, lock, stored.orElse(StoredStatus.NEW));
            directory.update(UnaryOperator.identity());
            for (Path part :
                    List.of(root.resolve(StatePaths.CHECKPOINTS), root.resolve(StatePaths.SAVEPOINTS), paths.work())) {
                Files.createDirectories(part, PRIVATE_DIRECTORY);
            }
            StorageOwner.claim(paths);
            return directory;
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    public StatePaths paths() {
        return paths;
    }

    StoredStatus stored() {
        return stored;
    }

    void update(UnaryOperator<StoredStatus> change) {
        StoredStatus changed = change.apply(stored);
        try {
            StatePaths.replace(StoredStatus.fileIn(paths.root()), changed.toJson());
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
        stored = changed;
        unwritten = false;
    }

    /** For what has happened whether or not it can be written. Returns why it could not be; {@link #catchUp} tries again. */
    Optional<Problem> note(UnaryOperator<StoredStatus> change) {
        stored = change.apply(stored);
        unwritten = true;
        return catchUp();
    }

    Optional<Problem> catchUp() {
        try {
            if (unwritten) {
                update(UnaryOperator.identity());
            }
            return Optional.empty();
        } catch (ProblemException e) {
            return Optional.of(e.gravest());
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
