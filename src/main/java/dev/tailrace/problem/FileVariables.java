package dev.tailrace.problem;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** Variables that may be given as a file, which is how Docker and Kubernetes mount secrets. */
public final class FileVariables {
    private FileVariables() {}

    /** The value of the variable {@code name}, or else the content of the file that {@code name_FILE} names. */
    public static Optional<String> lookUp(String name, Function<String, Optional<String>> variables) {
        return variables
                .apply(name)
                .or(() -> variables
                        .apply(name + "_FILE")
                        .filter(path -> !path.isEmpty())
                        .map(path -> read(name + "_FILE", path)));
    }

    private static String read(String variable, String path) {
        try {
            // Editors and `echo` end a file with a line break that is not part of the secret.
            return Files.readString(Path.of(path)).replaceFirst("^\uFEFF", "").replaceFirst("\\R+\\z", "");
        } catch (IOException e) {
            throw ErrorCode.SETTING_INVALID.failure(
                    "%s names %s, which cannot be read (%s)"
                            .formatted(variable, path, e.getClass().getSimpleName()),
                    "point it at a UTF-8 file that this user may read");
        }
    }
}
