package dev.tailrace.checkpoint;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Streams;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/** The files that a checkpoint names. Flink does not look at their sizes, and RocksDB takes a short manifest for an older one. */
final class StateFiles {
    private StateFiles() {}

    static Map<Path, Long> sizesIn(CheckpointMetadata checkpoint) {
        return checkpoint.getOperatorStates().stream()
                .flatMap(operator -> operator.getStates().stream())
                .flatMap(StateFiles::partsOf)
                .flatMap(StateFiles::filesOf)
                .collect(toMap(
                        FileStateHandle::getFilePath, FileStateHandle::getStateSize, Math::max, LinkedHashMap::new));
    }

    /** What is wrong with the first one that is missing, or has not the size that it was written with. */
    static Optional<String> damageIn(Map<Path, Long> sizes) throws IOException {
        for (Map.Entry<Path, Long> file : sizes.entrySet()) {
            Path path = file.getKey();
            try {
                long size = path.getFileSystem().getFileStatus(path).getLen();
                if (size != file.getValue()) {
                    return Optional.of("%s has %d bytes, and was written with %d"
                            .formatted(StatePaths.display(path), size, file.getValue()));
                }
            } catch (FileNotFoundException e) {
                return Optional.of(StatePaths.display(path) + " is missing");
            }
        }
        return Optional.empty();
    }

    private static Stream<StateObject> partsOf(OperatorSubtaskState task) {
        return Streams.concat(
                task.getManagedKeyedState().stream(),
                task.getRawKeyedState().stream(),
                task.getManagedOperatorState().stream(),
                task.getRawOperatorState().stream());
    }

    private static Stream<FileStateHandle> filesOf(StateObject state) {
        if (state instanceof IncrementalRemoteKeyedStateHandle rocksDb) {
            return Stream.concat(
                            Stream.of(rocksDb.getMetaDataStateHandle()),
                            Stream.concat(rocksDb.getSharedState().stream(), rocksDb.getPrivateState().stream())
                                    .map(HandleAndLocalPath::getHandle))
                    .flatMap(StateFiles::filesOf);
        }
        if (state instanceof KeyGroupsStateHandle keyed) {
            return filesOf(keyed.getDelegateStateHandle());
        }
        if (state instanceof OperatorStateHandle unkeyed) {
            return filesOf(unkeyed.getDelegateStateHandle());
        }
        return state instanceof FileStateHandle file ? Stream.of(file) : Stream.empty();
    }
}
