package dev.tailrace.engine.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.view.ViewRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The views whose inputs have ended. Flink keeps no state of a task that has finished, and does not start it again. */
final class EndedViews {
    private static final String DIRECTORY = "views";

    private final StatePaths paths;

    EndedViews(StatePaths paths) {
        this.paths = paths;
    }

    void keep(String name, ViewRows rows) {
        try {
            Files.createDirectories(paths.root().resolve(DIRECTORY));
            StatePaths.replace(fileOf(name), StateJson.write(rows).getBytes(UTF_8));
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    Optional<ViewRows> find(String name) {
        Path file = fileOf(name);
        try {
            return Files.exists(file)
                    ? Optional.of(StateJson.read(Files.readString(file), ViewRows.class))
                    : Optional.empty();
        } catch (IOException e) {
            throw paths.rootUnusable(e);
        }
    }

    private Path fileOf(String name) {
        return paths.root().resolve(DIRECTORY).resolve(Hashing.sha256().hashString(name, UTF_8) + ".json");
    }
}
