package dev.tailrace.checkpoint;

import dev.tailrace.connector.io.Directories;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.util.FileUtils;

/**
 * A complete checkpoint or savepoint.
 *
 * @param operators by their ids, whether they have anything in it
 * @param fileSizes the other files that it needs, as they were written
 * @param owned whether it lies among the pipeline's own, so that its files may be deleted once a newer one is there
 */
public record SavedState(
        Path directory,
        long id,
        Instant written,
        Map<String, Boolean> operators,
        Map<Path, Long> fileSizes,
        boolean owned) {
    static final String METADATA = "_metadata";

    /**
     * Flink renames a metadata file into place, so one that exists was complete, and its transactions may have been
     * committed. If it cannot be read, an older checkpoint is no way out: that would publish them again.
     */
    public static Optional<SavedState> newest(StatePaths paths) {
        // A running job may replace one checkpoint with another just while they are listed.
        return newestListed(paths).or(() -> newestListed(paths));
    }

    private static Optional<SavedState> newestListed(StatePaths paths) {
        try {
            List<SavedState> complete = new ArrayList<>();
            for (FileStatus entry : Directories.children(paths.checkpoints())) {
                if (entry.isDir()) {
                    read(entry.getPath(), true).ifPresent(complete::add);
                }
            }
            return complete.stream().max(Comparator.comparingLong(SavedState::id));
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** A savepoint that a user names. */
    public static SavedState at(String location) {
        try {
            return read(Locations.of(location), false)
                    .orElseThrow(() -> new IOException("it has no " + METADATA + " file"));
        } catch (IOException | ValidationException e) {
            throw damaged(location, Causes.rootMessage(e)).toException();
        }
    }

    public static Problem damaged(String location, String reason) {
        return new Problem(
                ErrorCode.STATE_DAMAGED,
                "the saved state in %s cannot be used: %s".formatted(location, reason),
                "put the directory back from a backup, or " + Fixes.START_AGAIN);
    }

    public String location() {
        return StatePaths.display(directory);
    }

    /** Only while no job runs, which would delete them as it goes. */
    public void checkFiles(StatePaths paths) {
        try {
            StateFiles.damageIn(fileSizes).ifPresent(damage -> {
                throw damaged(location(), damage).toException();
            });
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** A savepoint holds all its files, so it can be copied; a checkpoint shares them with others. */
    public boolean isSavepoint() {
        return directory.getName().startsWith("savepoint-");
    }

    /** Copies a savepoint to where it is kept for good, and returns that place. */
    public String keep(StatePaths paths) {
        Path copy = new Path(paths.savepoints(), directory.getName());
        try {
            FileSystem files = copy.getFileSystem();
            if (!files.exists(copy)) {
                Path draft = new Path(paths.savepoints(), ".draft");
                files.delete(draft, true);
                FileUtils.copy(directory, draft, false);
                Directories.rename(draft, copy);
            }
            return StatePaths.display(copy);
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** Once its job has a checkpoint, the savepoint of the last stop could only be mistaken for the newest state. */
    public void deleteIfOwnSavepoint(StatePaths paths) {
        try {
            if (owned && isSavepoint()) {
                directory.getFileSystem().delete(metadata(), false);
                directory.getFileSystem().delete(directory, true);
            }
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** A checkpoint that builds on a claimed savepoint lists that one's files under its own directory, and is lost. */
    public SavepointRestoreSettings restoring() {
        return SavepointRestoreSettings.forPath(
                directory.toString(), false, isClaimed() ? RecoveryClaimMode.CLAIM : RecoveryClaimMode.NO_CLAIM);
    }

    boolean isClaimed() {
        return owned && !isSavepoint();
    }

    Path metadata() {
        return new Path(directory, METADATA);
    }

    static byte[] content(Path file) throws IOException {
        try (InputStream in = file.getFileSystem().open(file)) {
            return in.readAllBytes();
        }
    }

    static Optional<SavedState> read(Path directory, boolean owned) throws IOException {
        Path file = new Path(directory, METADATA);
        FileSystem files = file.getFileSystem();
        try {
            Instant written = Instant.ofEpochMilli(files.getFileStatus(file).getModificationTime());
            CheckpointMetadata metadata = parse(content(file), directory);
            Map<String, Boolean> operators = new HashMap<>();
            for (OperatorState operator : metadata.getOperatorStates()) {
                operator.getOperatorUid()
                        .ifPresent(id -> operators.put(
                                id,
                                operator.getCoordinatorState() != null
                                        || operator.getStates().stream().anyMatch(OperatorSubtaskState::hasState)));
            }
            return Optional.of(new SavedState(
                    directory, metadata.getCheckpointId(), written, operators, StateFiles.sizesIn(metadata), owned));
        } catch (IOException | ProblemException e) {
            // An older one may be deleted while it is looked at.
            if (files.exists(file)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    static CheckpointMetadata parse(byte[] metadata, Path directory) {
        if (ChecksummedMetadata.showsDamage(metadata)) {
            throw damagedMetadata(directory);
        }
        try {
            return Checkpoints.loadCheckpointMetadata(
                    new DataInputStream(new ByteArrayInputStream(metadata)),
                    SavedState.class.getClassLoader(),
                    directory.toString());
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            // A damaged length field asks for an array of any size.
            throw damagedMetadata(directory);
        }
    }

    private static ProblemException damagedMetadata(Path directory) {
        return damaged(StatePaths.display(directory), "its " + METADATA + " file is damaged")
                .toException();
    }
}
