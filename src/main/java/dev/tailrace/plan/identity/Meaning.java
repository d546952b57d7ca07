package dev.tailrace.plan.identity;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.IntStream;

/**
 * What a relation holds. Aliases, the order of filters, and where a column is computed make no difference to it.
 *
 * @param base the table or operation that its rows come from
 * @param conditions what those rows must satisfy
 * @param columns for each, how it is computed
 */
record Meaning(String base, SortedSet<String> conditions, List<String> columns) {
    Meaning(String base, List<String> columns) {
        this(base, ImmutableSortedSet.of(), columns);
    }

    /** Rows of which no column can be told apart from the whole. */
    static Meaning opaque(String base, int columns) {
        return new Meaning(
                base,
                IntStream.range(0, columns)
                        .mapToObj(column -> Digest.of(base, column))
                        .toList());
    }

    /** Which rows it has, whatever is selected of them. */
    String rows() {
        return Digest.of(base, conditions);
    }

    String whole() {
        return Digest.of(rows(), columns);
    }

    Meaning where(Collection<String> more) {
        return new Meaning(base, ImmutableSortedSet.copyOf(Iterables.concat(conditions, more)), columns);
    }

    Meaning select(List<String> others) {
        return new Meaning(base, conditions, others);
    }

    List<String> columnsAt(Iterable<Integer> positions) {
        return Streams.stream(positions).map(columns::get).toList();
    }
}
