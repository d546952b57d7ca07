package dev.tailrace.engine;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/**
 * A complete checkpoint or savepoint.
 *
 * @param owned whether it lies in the state directory, so that its files may be deleted once a newer one is there
 */
public record SavedState(Path directory, long id, Instant written, List<String> operatorIds, boolean owned) {
    private static final String METADATA = "_metadata";

    /**
     * Flink renames a metadata file into place, so one that exists was complete, and its transactions may have been
     * committed. If it cannot be read, an older checkpoint is no way out: that would publish them again.
     */
    public static Optional<SavedState> newest(StatePaths paths) {
        if (!Files.isDirectory(paths.checkpoints())) {
            return Optional.empty();
        }
        try (Stream<Path> directories = Files.list(paths.checkpoints())) {
            // An older one may be deleted while it is looked at.
            return directories
                    .flatMap(directory -> read(directory, true).stream())
                    .max(Comparator.comparingLong(SavedState::id));
        } catch (IOException e) {
            throw damaged(paths.checkpoints(), e.toString()).toException();
        }
    }

    /** The savepoint that the plan's options name for a first start. */
    public static Optional<SavedState> namedBy(Plan plan) {
        return plan.options()
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .map(path -> Path.of(new org.apache.flink.core.fs.Path(path).getPath()))
                .map(directory -> read(directory, false)
                        .orElseThrow(() -> damaged(directory, "it has no " + METADATA + " file")
                                .toException()));
    }

    public static Problem damaged(Path path, String reason) {
        return new Problem(
                ErrorCode.STATE_DAMAGED,
                "the saved state in %s cannot be used: %s".formatted(path, reason),
                "put the directory back from a backup, or " + Fixes.START_AGAIN);
    }

    public boolean fits(Plan plan) {
        return operatorIds.stream().allMatch(id -> OperatorLabels.isFrom(plan.fingerprint(), id));
    }

    /** A savepoint holds all its files, so it can be copied; a checkpoint shares them with others. */
    public boolean isSavepoint() {
        return directory.getFileName().toString().startsWith("savepoint-");
    }

    private static Optional<SavedState> read(Path directory, boolean owned) {
        Path file = directory.resolve(METADATA);
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            CheckpointMetadata metadata =
                    Checkpoints.loadCheckpointMetadata(in, SavedState.class.getClassLoader(), "file://" + directory);
            List<String> operatorIds = metadata.getOperatorStates().stream()
                    .flatMap(operator -> operator.getOperatorUid().stream())
                    .toList();
            return Optional.of(new SavedState(
                    directory,
                    metadata.getCheckpointId(),
                    Files.getLastModifiedTime(file).toInstant(),
                    operatorIds,
                    owned));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            // A damaged length field asks for an array of any size.
            throw damaged(directory, "its " + METADATA + " file is damaged").toException();
        }
    }

    Path metadata() {
        return directory.resolve(METADATA);
    }
}
