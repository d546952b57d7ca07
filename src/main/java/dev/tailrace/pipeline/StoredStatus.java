package dev.tailrace.pipeline;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code pipeline.json}.
 *
 * @param rowsPerSecond zero for no limit
 * @param repairId names the repair that was begun and has not ended. Every job starts it anew until one does.
 * @param checkpointed whether a checkpoint was ever seen, so that its absence means loss and not a first start
 * @param committedCheckpoint the last one at which the job stopped with everything committed
 * @param finishedPlan the fingerprint of the plan whose bounded input ended. Flink deletes its checkpoints then.
 */
record StoredStatus(
        int formatVersion,
        Wanted wanted,
        long rowsPerSecond,
        @Nullable String repairId,
        boolean checkpointed,
        long committedCheckpoint,
        @Nullable String finishedPlan,
        Progress progress) {
    static final int FORMAT_VERSION = 2;
    static final StoredStatus NEW =
            new StoredStatus(FORMAT_VERSION, Wanted.RUNNING, 0, null, false, 0, null, Progress.NONE);

    private static final String FILE = "pipeline.json";
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .enable(SerializationFeature.INDENT_OUTPUT);

    StoredStatus {
        requireNonNull(wanted);
        requireNonNull(progress);
    }

    static Path fileIn(Path directory) {
        return directory.resolve(FILE);
    }

    static Optional<StoredStatus> read(Path directory) {
        try {
            JsonNode content = JSON.readTree(Files.readAllBytes(fileIn(directory)));
            int version = content.required("formatVersion").asInt();
            if (version < 1 || version > FORMAT_VERSION) {
                throw ErrorCode.STATE_FORMAT_UNKNOWN.failure(
                        "%s has format version %d, and this release reads versions 1 to %d"
                                .formatted(directory, version, FORMAT_VERSION),
                        "run the release that wrote it, or a later one");
            }
            if (version == 1) {
                upgradeVersion1((ObjectNode) content);
            }
            return Optional.of(JSON.treeToValue(content, StoredStatus.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | IllegalArgumentException e) {
            throw SavedState.damaged(directory.toString(), FILE + " cannot be read")
                    .toException();
        }
    }

    private static void upgradeVersion1(ObjectNode content) {
        content.put("formatVersion", FORMAT_VERSION);
        content.put(
                "repairId",
                content.path("repairing").asBoolean() ? UUID.randomUUID().toString() : null);
        content.remove("repairing");
    }

    byte[] toJson() throws IOException {
        return JSON.writeValueAsBytes(this);
    }

    boolean hasFinished() {
        return finishedPlan != null;
    }

    StoredStatus wanting(Wanted next) {
        return new StoredStatus(
                formatVersion,
                next,
                rowsPerSecond,
                repairId,
                checkpointed,
                committedCheckpoint,
                finishedPlan,
                progress);
    }

    StoredStatus limitedTo(long rate) {
        return new StoredStatus(
                formatVersion, wanted, rate, repairId, checkpointed, committedCheckpoint, finishedPlan, progress);
    }

    boolean repairing() {
        return repairId != null;
    }

    StoredStatus withNewRepair() {
        return withRepair(UUID.randomUUID().toString());
    }

    StoredStatus withRepair(@Nullable String id) {
        return new StoredStatus(
                formatVersion, wanted, rowsPerSecond, id, checkpointed, committedCheckpoint, finishedPlan, progress);
    }

    StoredStatus withCheckpoint(Progress newest) {
        return new StoredStatus(
                formatVersion, wanted, rowsPerSecond, repairId, true, committedCheckpoint, finishedPlan, newest);
    }

    StoredStatus committedAt(long checkpoint) {
        return new StoredStatus(
                formatVersion, wanted, rowsPerSecond, repairId, checkpointed, checkpoint, finishedPlan, progress);
    }

    StoredStatus finished(String fingerprint) {
        return new StoredStatus(
                formatVersion, wanted, rowsPerSecond, null, checkpointed, committedCheckpoint, fingerprint, progress);
    }
}
