package dev.tailrace.pipeline;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.tailrace.engine.SavedState;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code pipeline.json}.
 *
 * @param checkpointed whether a checkpoint was ever seen, so that its absence means loss and not a first start
 * @param finishedPlan the fingerprint of the plan whose bounded input ended. Flink deletes its checkpoints then.
 */
record Ledger(
        int formatVersion,
        Wanted wanted,
        boolean checkpointed,
        @Nullable String finishedPlan,
        Progress progress) {
    static final int FORMAT_VERSION = 1;
    static final Ledger NEW = new Ledger(FORMAT_VERSION, Wanted.RUNNING, false, null, Progress.NONE);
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
        Path file = fileIn(directory);
        try {
            JsonNode content = JSON.readTree(Files.readAllBytes(file));
            int version = content.required("formatVersion").asInt();
            if (version != FORMAT_VERSION) {
                throw new Problem(
                                ErrorCode.STATE_FORMAT_UNKNOWN,
                                "%s has format version %d, and this release reads version %d"
                                        .formatted(directory, version, FORMAT_VERSION),
                                "run the release that wrote it, or a later one")
                        .toException();
            }
            return Optional.of(JSON.treeToValue(content, Ledger.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | IllegalArgumentException e) {
            throw SavedState.damaged(directory, FILE + " cannot be read").toException();
        }
    }

    byte[] toJson() throws IOException {
        return JSON.writeValueAsBytes(this);
    }

    Ledger wanting(Wanted next) {
        return new Ledger(formatVersion, next, checkpointed, finishedPlan, progress);
    }

    Ledger withCheckpoint(Progress newest) {
        return new Ledger(formatVersion, wanted, true, finishedPlan, newest);
    }

    Ledger finished(String fingerprint) {
        return new Ledger(formatVersion, wanted, checkpointed, fingerprint, progress);
    }
}
