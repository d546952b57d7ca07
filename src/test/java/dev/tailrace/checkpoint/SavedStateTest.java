package dev.tailrace.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.filesystem.FsCheckpointMetadataOutputStream;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SavedStateTest {
    private static final long ID = 7;

    private StatePaths paths;
    private Path file;

    @BeforeEach
    void createDirectory(@TempDir Path root) throws IOException {
        paths = new StatePaths(root);
        file = Files.createDirectories(root.resolve("checkpoints/chk-" + ID)).resolve(SavedState.METADATA);
    }

    @Test
    void anyChangedByteOfTheMetadataIsNoticed() throws IOException {
        try (FsCheckpointMetadataOutputStream out = openAsFlinkDoes()) {
            writeMetadata(out);
            out.closeAndFinalizeCheckpoint();
        }
        assertThat(SavedState.newest(paths)).map(SavedState::id).contains(ID);
        byte[] sound = Files.readAllBytes(file);

        for (int place = 0; place < sound.length - ChecksummedMetadata.TRAILER_LENGTH; place++) {
            byte[] changed = sound.clone();
            changed[place] ^= 1;
            Files.write(file, changed);

            assertThatThrownBy(() -> SavedState.newest(paths), "byte %d", place).hasMessageContaining("STATE_DAMAGED");
        }
    }

    @Test
    void metadataThatWasNeverCompletedIsNeitherStateNorDamage() throws IOException {
        try (FsCheckpointMetadataOutputStream out = openAsFlinkDoes()) {
            writeMetadata(out);

            assertThat(SavedState.newest(paths)).isEmpty();
        }
    }

    @Test
    void metadataWithNoChecksumOpens() throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            writeMetadata(out);
        }

        assertThat(SavedState.newest(paths)).map(SavedState::id).contains(ID);
    }

    private FsCheckpointMetadataOutputStream openAsFlinkDoes() throws IOException {
        var path = new org.apache.flink.core.fs.Path(file.toUri());
        return new FsCheckpointMetadataOutputStream(path.getFileSystem(), path, path.getParent());
    }

    private static void writeMetadata(OutputStream out) throws IOException {
        OperatorState source = new OperatorState("source", "plan-1", new OperatorID(), 1, 1);
        source.setCoordinatorState(new ByteStreamStateHandle("position", "binlog.000001:4".getBytes(UTF_8)));
        Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(ID, List.of(source), List.of()), out);
    }
}
