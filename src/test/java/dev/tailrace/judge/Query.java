package dev.tailrace.judge;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query in the words of Flink and of MySQL. Every query has the columns of {@link Row}, so any can stand in for any other.
 *
 * @param flink has {@code $1} and {@code $2} where its parts go
 * @param keepsId whether, with such parts, no two rows have one id and none has NULL
 */
record Query(String flink, String mysql, List<Query> parts, Predicate<List<Query>> keepsId) {
    boolean hasKey() {
        return keepsId.test(parts);
    }

    String forFlink() {
        return with(
                flink, parts.stream().map(part -> "(" + part.forFlink() + ")").toList());
    }

    /** Takes the tables that hold its parts' rows. */
    String forMySql(List<String> tables) {
        return with(mysql, tables);
    }

    /** Those that have one step less. */
    Stream<Query> simpler() {
        Stream<Query> withSimplerPart = IntStream.range(0, parts.size())
                .boxed()
                .flatMap(place -> parts.get(place).simpler().map(part -> {
                    List<Query> others = new ArrayList<>(parts);
                    others.set(place, part);
                    return new Query(flink, mysql, others, keepsId);
                }));
        return Stream.concat(parts.stream(), withSimplerPart);
    }

    private static String with(String template, List<String> parts) {
        String text = template;
        for (int place = 0; place < parts.size(); place++) {
            text = text.replace("$" + (place + 1), parts.get(place));
        }
        return text;
    }
}
