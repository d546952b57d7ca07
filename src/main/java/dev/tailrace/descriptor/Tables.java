package dev.tailrace.descriptor;

import dev.tailrace.problem.Problem;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The tables that a job scans and writes, or one connector's share of them. */
public record Tables(List<PlannedTable> sources, List<PlannedTable> sinks) {
    public static Tables read(List<PlannedTable> sources) {
        return new Tables(sources, List.of());
    }

    public static Tables written(List<PlannedTable> sinks) {
        return new Tables(List.of(), sinks);
    }

    public Stream<PlannedTable> all() {
        return Stream.concat(sources.stream(), sinks.stream());
    }

    /** Puts a question to each connector about its own tables. */
    public List<Problem> ask(BiFunction<Descriptor, Tables, List<Problem>> question) {
        return all().map(PlannedTable::descriptor)
                .distinct()
                .flatMap(descriptor ->
                        question.apply(descriptor, new Tables(of(descriptor, sources), of(descriptor, sinks))).stream())
                .distinct()
                .toList();
    }

    public List<Problem> askEachSink(Function<PlannedTable, List<Problem>> question) {
        return sinks.stream().flatMap(sink -> question.apply(sink).stream()).toList();
    }

    private static List<PlannedTable> of(Descriptor descriptor, List<PlannedTable> tables) {
        return tables.stream()
                .filter(table -> table.descriptor().equals(descriptor))
                .toList();
    }
}
