package dev.tailrace.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Removes the checkpoint files that nothing refers to. Flink deletes only what it knows of, and a killed job knows
 * nothing of the files that it was writing.
 */
final class Leftovers {
    /** Flink names every file of a checkpoint like this, and lists the ones that it needs in the metadata. */
    private static final Pattern FILE_NAME = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Leftovers() {}

    /** Only while no job runs. */
    static void remove(StatePaths paths, Optional<SavedState> newest) throws IOException {
        Optional<Path> metadata = newest.map(SavedState::metadata);
        Set<String> needed = metadata.isEmpty()
                ? Set.of()
                : FILE_NAME
                        .matcher(Files.readString(metadata.get(), ISO_8859_1))
                        .results()
                        .map(MatchResult::group)
                        .collect(toSet());
        List<Path> deepestFirst;
        try (Stream<Path> all = Files.walk(paths.checkpoints())) {
            deepestFirst = all.sorted(Comparator.reverseOrder()).toList();
        }
        for (Path path : deepestFirst) {
            String name = path.getFileName().toString();
            boolean unused = Files.isDirectory(path)
                    ? name.matches("(chk|savepoint)-.*") && PathUtils.isEmptyDirectory(path)
                    : FILE_NAME.matcher(name).matches()
                            ? !needed.contains(name)
                            : name.contains("_metadata") && !metadata.equals(Optional.of(path));
            if (unused) {
                Files.deleteIfExists(path);
            }
        }
    }
}
