package dev.tailrace.cli;

import dev.tailrace.pipeline.Definition;
import dev.tailrace.settings.Environment;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The optional script of a command. */
final class ScriptArgument {
    @Parameters(
            arity = "0..1",
            paramLabel = "script.sql",
            description = "Flink SQL. Without it, TAILRACE_TABLE is streamed to Kafka.")
    private @Nullable Path script;

    Definition load() {
        return Definition.load(Environment.ofProcess(), Optional.ofNullable(script));
    }
}
