package dev.tailrace.plan;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The options of Flink 1.10 and before, which many tutorials still show. */
final class OldOptions {
    private static final String TYPE = "connector.type";

    /** Any other loses its "connector." in front. */
    private static final Map<String, String> RENAMED = Map.ofEntries(
            Map.entry(TYPE, "connector"),
            Map.entry("format.type", "format"),
            Map.entry("connector.table", "table-name"),
            Map.entry("connector.startup-mode", "scan.startup.mode"),
            Map.entry("connector.specific-offsets", "scan.startup.specific-offsets"),
            Map.entry("connector.startup-timestamp-millis", "scan.startup.timestamp-millis"),
            Map.entry("connector.sink-partitioner", "sink.partitioner"),
            Map.entry("connector.write.flush.max-rows", "sink.buffer-flush.max-rows"),
            Map.entry("connector.write.flush.interval", "sink.buffer-flush.interval"),
            Map.entry("connector.write.max-retries", "sink.max-retries"));

    private static final Pattern GONE = Pattern.compile(
            "update-mode|(connector|format)\\.(property-)?version|format\\.(derive-|json-)?schema|.*zookeeper\\.connect");

    private OldOptions() {}

    static Optional<Problem> in(Map<String, String> options, Sql definition) {
        if (!options.containsKey(TYPE) && !options.containsKey("format.type")) {
            return Optional.empty();
        }
        String fix = options.keySet().stream()
                .sorted()
                .flatMap(key -> GONE.matcher(key).matches()
                        ? Stream.of("remove '%s'".formatted(key))
                        : Stream.of(today(key, options))
                                .filter(not(key::equals))
                                .map(name -> "write '%s' for '%s'".formatted(name, key)))
                .collect(joining(", "));
        return Optional.of(new Problem(
                ErrorCode.SCRIPT_INVALID,
                "this table has the options of Flink 1.10, which have since been renamed",
                fix,
                definition.locateName(TYPE)));
    }

    private static String today(String key, Map<String, String> options) {
        return RENAMED.getOrDefault(
                key,
                key.startsWith("format.")
                        ? options.getOrDefault("format.type", "json") + key.substring("format".length())
                        : key.replaceFirst("^connector\\.", ""));
    }
}
