package dev.tailrace.checkpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import dev.tailrace.connector.io.Directories;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * Removes the checkpoint files that nothing refers to. Flink deletes only what it knows of, and a killed job knows
 * nothing of the files that it was writing.
 */
public record OrphanFileCleaner(Set<String> neededFiles, Optional<String> neededDirectory) {
    /** Flink names every file of a checkpoint like this, and lists the ones that it needs in the metadata. */
    private static final Pattern FILE_NAME = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** Only while no job runs. */
    public static void remove(StatePaths paths, Optional<SavedState> start) {
        Optional<SavedState> newest = start.filter(SavedState::owned);
        try {
            String metadata = newest.isEmpty()
                    ? ""
                    : new String(SavedState.content(newest.get().metadata()), ISO_8859_1);
            new OrphanFileCleaner(
                            FILE_NAME
                                    .matcher(metadata)
                                    .results()
                                    .map(MatchResult::group)
                                    .collect(toSet()),
                            newest.map(state -> state.directory().getName()))
                    .removeIn(paths.checkpoints());
        } catch (IOException e) {
            throw paths.storageUnusable(e);
        }
    }

    /** Returns whether the directory is now empty. */
    private boolean removeIn(Path directory) throws IOException {
        boolean empty = true;
        for (FileStatus entry : Directories.children(directory)) {
            String name = entry.getPath().getName();
            boolean unused = entry.isDir()
                    ? removeIn(entry.getPath()) && name.matches("(chk|savepoint)-.*")
                    : FILE_NAME.matcher(name).matches()
                            ? !neededFiles.contains(name)
                            : name.contains("_metadata") && !neededDirectory.equals(Optional.of(directory.getName()));
            if (unused) {
                directory.getFileSystem().delete(entry.getPath(), false);
            }
            empty &= unused;
        }
        return empty;
    }
}
