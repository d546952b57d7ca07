package dev.tailrace.checkpoint;

import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.flink.core.fs.Path;

/**
 * Where a pipeline's state lies.
 *
 * @param root the state directory
 * @param storage the URI under which Flink keeps checkpoints and savepoints
 */
public record StatePaths(java.nio.file.Path root, String storage) {
    public static final String CHECKPOINTS = "checkpoints";
    public static final String SAVEPOINTS = "savepoints";

    public StatePaths(java.nio.file.Path root) {
        this(root, "file://" + root);
    }

    public static StatePaths of(Settings settings) {
        return settings.checkpointDirectory()
                .map(storage -> new StatePaths(settings.stateDirectory(), storage))
                .orElseGet(() -> new StatePaths(settings.stateDirectory()));
    }

    /** Checkpoints, and the savepoint that a pause or a shutdown leaves. The newest is where the next job starts. */
    public Path checkpoints() {
        return new Path(storage, CHECKPOINTS);
    }

    /** Savepoints that people asked for. Nothing here is ever restored or deleted unasked. */
    public Path savepoints() {
        return new Path(storage, SAVEPOINTS);
    }

    /** Scratch space, emptied at every start. */
    public java.nio.file.Path work() {
        return root.resolve("work");
    }

    /** The storage, as people write it. */
    public String location() {
        return display(new Path(storage));
    }

    /** Writes a file of the state directory, for its owner alone. After a crash it is whole, either the old one or the new. */
    public static void replace(java.nio.file.Path file, byte[] content) throws IOException {
        java.nio.file.Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.deleteIfExists(draft);
        Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.write(draft, content, StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        Directories.syncNameOf(Path.fromLocalFile(file.toFile()));
    }

    public static String display(Path path) {
        return Locations.isLocal(path) ? path.getPath() : path.toString();
    }

    ProblemException storageUnusable(IOException cause) {
        return unusable(location(), cause);
    }

    public ProblemException rootUnusable(IOException cause) {
        return unusable("the state directory " + root, cause);
    }

    /** The JDK's message for a refused file is only its name, so the exception's is shown too. */
    private static ProblemException unusable(String place, IOException cause) {
        return ErrorCode.STATE_UNWRITABLE.failure(
                "cannot use %s: %s (%s)"
                        .formatted(
                                place,
                                Causes.rootMessage(cause),
                                cause.getClass().getSimpleName()),
                "check that file system, its free space and this user's rights");
    }
}
