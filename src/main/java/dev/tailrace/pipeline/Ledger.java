package dev.tailrace.pipeline;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.tailrace.engine.SavedState;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code pipeline.json}.
 *
 * @param rowsPerSecond zero for no limit
 * @param repairing whether a repair was begun and has not ended. Every job starts it anew until one does.
 * @param checkpointed whether a checkpoint was ever seen, so that its absence means loss and not a first start
 * @param committedCheckpoint the last one at which the job stopped with everything committed
 * @param finishedPlan the fingerprint of the plan whose bounded input ended. Flink deletes its checkpoints then.
 */
record Ledger(
        int formatVersion,
        Wanted wanted,
        long rowsPerSecond,
        boolean repairing,
        boolean checkpointed,
        long committedCheckpoint,
        @Nullable String finishedPlan,
        Progress progress) {
    static final int FORMAT_VERSION = 1;
    static final Ledger NEW = new Ledger(FORMAT_VERSION, Wanted.RUNNING, 0, false, false, 0, null, Progress.NONE);

    private static final String FILE = "pipeline.json";
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .enable(SerializationFeature.INDENT_OUTPUT);

    Ledger {
        requireNonNull(wanted);
        requireNonNull(progress);
    }

    static Path fileIn(Path directory) {
        return directory.resolve(FILE);
    }

    static Optional<Ledger> read(Path directory) {
        try {
            JsonNode content = JSON.readTree(Files.readAllBytes(fileIn(directory)));
            int version = content.required("formatVersion").asInt();
            if (version != FORMAT_VERSION) {
                throw ErrorCode.STATE_FORMAT_UNKNOWN.failure(
                        "%s has format version %d, and this release reads version %d"
                                .formatted(directory, version, FORMAT_VERSION),
                        "run the release that wrote it, or a later one");
            }
            return Optional.of(JSON.treeToValue(content, Ledger.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | IllegalArgumentException e) {
            throw SavedState.damaged(directory.toString(), FILE + " cannot be read")
                    .toException();
        }
    }

    byte[] toJson() throws IOException {
        return JSON.writeValueAsBytes(this);
    }

    boolean hasFinished() {
        return finishedPlan != null;
    }

    Ledger wanting(Wanted next) {
        return new Ledger(
                formatVersion,
                next,
                rowsPerSecond,
                repairing,
                checkpointed,
                committedCheckpoint,
                finishedPlan,
                progress);
    }

    Ledger limitedTo(long rate) {
        return new Ledger(
                formatVersion, wanted, rate, repairing, checkpointed, committedCheckpoint, finishedPlan, progress);
    }

    Ledger repairing(boolean underWay) {
        return new Ledger(
                formatVersion,
                wanted,
                rowsPerSecond,
                underWay,
                checkpointed,
                committedCheckpoint,
                finishedPlan,
                progress);
    }

    Ledger withCheckpoint(Progress newest) {
        return new Ledger(
                formatVersion, wanted, rowsPerSecond, repairing, true, committedCheckpoint, finishedPlan, newest);
    }

    Ledger committedAt(long checkpoint) {
        return new Ledger(
                formatVersion, wanted, rowsPerSecond, repairing, checkpointed, checkpoint, finishedPlan, progress);
    }

    Ledger finished(String fingerprint) {
        return new Ledger(
                formatVersion, wanted, rowsPerSecond, false, checkpointed, committedCheckpoint, fingerprint, progress);
    }
}
