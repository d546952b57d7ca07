package dev.tailrace.judge;

import static java.util.stream.Collectors.joining;

import dev.tailrace.acceptance.Scripts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Tables, queries over them, and what happens to the tables and to the service. */
public record Trial(List<Input> inputs, List<Result> results, List<Round> rounds, String options) {
    private static final int ROUNDS = 5;

    /** A row is deleted by its id alone. */
    record Change(Input input, Row row, boolean deletes) {}

    /** @param tasks the parallelism that the service starts with after these changes; zero if it keeps running */
    record Round(List<Change> changes, int tasks) {}

    public static Trial draw(long seed, int queries) {
        Random random = new Random(seed);
        List<Input.Kind> kinds = new ArrayList<>(List.of(Input.Kind.values()));
        kinds.addAll(List.of(Input.Kind.KEYED, Input.Kind.UPSERTED));
        Collections.shuffle(kinds, random);
        List<Input> inputs = IntStream.range(0, 4)
                .mapToObj(place -> new Input(
                        "t" + place,
                        kinds.get(place),
                        Input.FORMATS.get(random.nextInt(Input.FORMATS.size())),
                        random.nextInt(4) > 0,
                        random.nextInt(3) == 0))
                .toList();
        Queries generator = new Queries(random, inputs);
        List<Result> results = IntStream.range(0, queries)
                .mapToObj(place -> new Result(
                        "r" + place,
                        generator.drawOneThatRuns(random.nextInt(1, 4)),
                        List.of(Result.Sink.values()).get(random.nextInt(Result.Sink.values().length))))
                .toList();
        int restart = random.nextInt(1, ROUNDS);
        List<Round> rounds = IntStream.range(0, ROUNDS)
                .mapToObj(round -> new Round(
                        inputs.stream().flatMap(input -> changes(random, input)).toList(),
                        round == 0 || round == restart ? random.nextInt(1, 4) : 0))
                .toList();
        // With little memory, every batch is passed on in pieces.
        String options = (random.nextBoolean() ? "SET 'tailrace.state.memory' = '16kb';\n" : "")
                + (random.nextInt(3) > 0 ? "SET 'state.backend.type' = 'hashmap';\n" : "");
        return new Trial(inputs, results, rounds, options);
    }

    String script() {
        return options
                + Scripts.target(Input.CODES, "code BIGINT, n BIGINT")
                + inputs.stream().map(Input::forFlink).collect(joining())
                + results.stream().map(Result::forFlink).collect(joining());
    }

    Trial with(Result result, List<Round> others) {
        return new Trial(inputs, List.of(result), others, options);
    }

    /** Those with a simpler query or fewer changes. For a trial with one result. */
    Stream<Trial> simpler() {
        Result result = results.get(0);
        Stream<Trial> fewerChanges = IntStream.range(0, rounds.size())
                .boxed()
                .flatMap(place -> halves(rounds.get(place).changes()).map(changes -> {
                    List<Round> others = new ArrayList<>(rounds);
                    others.set(place, new Round(changes, rounds.get(place).tasks()));
                    return with(result, others);
                }));
        return Stream.concat(
                result.query().simpler().map(query -> with(new Result(result.name(), query, result.sink()), rounds)),
                fewerChanges);
    }

    @Override
    public String toString() {
        String script = script();
        return script
                + rounds.stream()
                        .map(round -> round.changes().stream()
                                .filter(change ->
                                        script.contains("FROM " + change.input().name()))
                                .map(change -> change.input().name()
                                        + (change.deletes()
                                                ? " -" + change.row().id()
                                                : " +" + change.row().sql()))
                                .collect(
                                        joining(", ", "-- ", round.tasks() > 0 ? "; start with " + round.tasks() : "")))
                        .collect(joining("\n"));
    }

    private static Stream<Change> changes(Random random, Input input) {
        boolean empties = input.kind() != Input.Kind.APPENDED && random.nextInt(8) == 0;
        return empties
                ? LongStream.range(0, Row.IDS)
                        .mapToObj(id -> new Change(input, new Row(id, null, null, null, null), true))
                : Stream.generate(() -> new Change(
                                input,
                                Row.draw(random, input.nullable()),
                                input.kind() != Input.Kind.APPENDED && random.nextInt(4) == 0))
                        .limit(random.nextInt(input.kind() == Input.Kind.APPENDED ? 5 : 10));
    }

    private static Stream<List<Change>> halves(List<Change> changes) {
        int middle = changes.size() / 2;
        return Stream.of(changes.subList(0, middle), changes.subList(middle, changes.size()))
                .filter(half -> half.size() < changes.size());
    }
}
