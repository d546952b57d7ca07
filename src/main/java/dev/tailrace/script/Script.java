package dev.tailrace.script;

import dev.tailrace.problem.Location;
import dev.tailrace.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A script's statements in the order they apply. Statement sets are gone: all inserts form one job anyway. */
public record Script(ScriptFile file, List<Step> steps, List<Path> jars) {
    /** One thing that a script says. */
    public sealed interface Step permits SetOption, Sql {}

    /**
     * {@code SET} or {@code RESET}.
     *
     * @param key empty to reset every option
     * @param value empty to reset
     */
    public record SetOption(Optional<String> key, Optional<String> value, Location location) implements Step {}

    public List<Sql> statements() {
        return steps.stream().filter(Sql.class::isInstance).map(Sql.class::cast).toList();
    }

    /** The steps before one. */
    public Script before(int step) {
        return new Script(file, steps.subList(0, step), jars);
    }

    public Problem problemAtEnd(String message, String fix) {
        return file.problem(file.text().stripTrailing().length(), message, fix);
    }
}
