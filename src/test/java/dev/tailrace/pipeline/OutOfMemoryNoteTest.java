package dev.tailrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class OutOfMemoryNoteTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @TempDir
    Path root;

    @Test
    void onlyShortRunsInARowAreASeries() throws IOException {
        assertThat(start().problem()).isEmpty();
        assertThat(afterFullHeap(Duration.ofMinutes(1)).problem()).isPresent();
        assertThat(afterFullHeap(Duration.ofMinutes(1)).repeats()).isFalse();
        assertThat(afterFullHeap(Duration.ofDays(1)).repeats()).isFalse();
        assertThat(afterFullHeap(Duration.ofMinutes(1)).repeats()).isFalse();
        assertThat(afterFullHeap(Duration.ofMinutes(1)).repeats()).isTrue();
        assertThat(start().problem()).isEmpty();
    }

    private OutOfMemoryNote afterFullHeap(Duration ran) throws IOException {
        Path file = Files.writeString(root.resolve("out-of-memory"), "full\n", StandardOpenOption.APPEND);
        Files.setLastModifiedTime(file, FileTime.from(START.plus(ran)));
        return start();
    }

    private OutOfMemoryNote start() {
        OutOfMemoryNote note = new OutOfMemoryNote(root, START);
        note.close();
        return note;
    }
}
