package dev.tailrace.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a process that the one before it ended on a full heap. The JVM then runs only the command in jvm.options, which
 * looks for this file in the directories that the process has open, and adds a line to it.
 */
final class OutOfMemoryNote implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OutOfMemoryNote.class);
    private static final String FILE = "out-of-memory";
    private static final int MOST_IN_A_ROW = 3;
    private static final Duration LONG_RUN = Duration.ofHours(1);

    /** When the process started, and how many before it ran out one after another. */
    private static final Pattern OF_A_FULL_HEAP = Pattern.compile("(?s)(\\d{1,18}) (\\d{1,9})\n.+");

    private int inARow;
    private @Nullable FileChannel directory;

    /** Reads the last process's note, and leaves this one's. */
    OutOfMemoryNote(Path stateDirectory, Instant now) {
        Path file = stateDirectory.resolve(FILE);
        try {
            Matcher last =
                    OF_A_FULL_HEAP.matcher(Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "");
            if (last.matches()) {
                Duration ran =
                        Duration.ofMillis(Files.getLastModifiedTime(file).toMillis() - Long.parseLong(last.group(1)));
                inARow = 1 + (ran.compareTo(LONG_RUN) < 0 ? Integer.parseInt(last.group(2)) : 0);
            }
            Files.writeString(file, now.toEpochMilli() + " " + inARow + "\n");
            directory = FileChannel.open(stateDirectory);
        } catch (IOException e) {
            LOG.debug("No note can be left of a full heap", e);
        }
    }

    Optional<Problem> problem() {
        if (inARow == 0) {
            return Optional.empty();
        }
        String ended = inARow == 1 ? "the last process" : "each of the last %d processes".formatted(inARow);
        return Optional.of(new Problem(
                ErrorCode.OUT_OF_MEMORY,
                "%s ended on a full heap; this one has %d MiB"
                        .formatted(ended, Runtime.getRuntime().maxMemory() >> 20),
                "raise the memory limit, of which the heap gets 45%, or set -Xmx in TAILRACE_JAVA_OPTIONS"));
    }

    /** Whether the same work would most likely end this process too. */
    boolean repeats() {
        return inARow >= MOST_IN_A_ROW;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(directory);
    }
}
