package dev.tailrace.checkpoint;

import dev.tailrace.connector.io.Directories;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.FullyFinishedOperatorState;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.filesystem.FsCheckpointMetadataOutputStream;
import org.apache.flink.streaming.api.graph.StreamingJobGraphGenerator;
import org.apache.flink.util.FileUtils;

/**
 * Gives saved operators other ids, in a copy among the pipeline's own checkpoints. Flink's way to map an old id at
 * restore leaves out the sources' enumerators.
 */
public final class OperatorRenames {
    private OperatorRenames() {}

    /** Only while no job runs. The original stays as it is, and either can be started from after a crash. */
    public static SavedState apply(SavedState state, Map<String, String> renames, StatePaths paths) {
        if (renames.isEmpty()) {
            return state;
        }
        // The name decides whether Flink may delete the files that the copy shares with the original, which may itself
        // be a copy under other ids.
        Path copy = new Path(
                paths.checkpoints(),
                "%s-%d-renamed-%08x"
                        .formatted(
                                state.isClaimed() ? "chk" : "savepoint",
                                state.id(),
                                Set.copyOf(renames.values()).hashCode()));
        try {
            CheckpointMetadata old = SavedState.parse(SavedState.content(state.metadata()), state.directory());
            FileSystem files = copy.getFileSystem();
            Path metadata = new Path(copy, SavedState.METADATA);
            files.delete(metadata, false);
            files.delete(copy, true);
            files.mkdirs(copy);
            // The metadata names these relative to itself.
            for (FileStatus file : Directories.children(state.directory())) {
                if (!file.getPath().getName().contains(SavedState.METADATA)) {
                    FileUtils.copy(file.getPath(), new Path(copy, file.getPath().getName()), false);
                }
            }
            try (FsCheckpointMetadataOutputStream out = new FsCheckpointMetadataOutputStream(files, metadata, copy)) {
                Checkpoints.storeCheckpointMetadata(
                        new CheckpointMetadata(
                                old.getCheckpointId(),
                                old.getOperatorStates().stream()
                                        .map(operator -> renamed(operator, renames))
                                        .toList(),
                                old.getMasterStates(),
                                old.getCheckpointProperties()),
                        out);
                out.closeAndFinalizeCheckpoint();
            }
            Directories.syncNameOf(copy);
            return SavedState.read(copy, true).orElseThrow();
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    private static OperatorState renamed(OperatorState old, Map<String, String> renames) {
        String uid = old.getOperatorUid().map(renames::get).orElse(null);
        if (uid == null) {
            return old;
        }
        OperatorID id = StreamingJobGraphGenerator.generateOperatorID(uid);
        if (old.isFullyFinished()) {
            return new FullyFinishedOperatorState(
                    old.getOperatorName().orElse(null), uid, id, old.getParallelism(), old.getMaxParallelism());
        }
        OperatorState copy = old.copyWithNewIDs(uid, id);
        if (old.getCoordinatorState() != null) {
            copy.setCoordinatorState(old.getCoordinatorState());
        }
        return copy;
    }
}
