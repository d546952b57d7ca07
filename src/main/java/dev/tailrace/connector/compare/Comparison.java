package dev.tailrace.connector.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/**
 * How an output differs from what it should hold, in rows.
 *
 * @param missing wanted, and not in the output
 * @param extra in the output, and not wanted
 * @param sample the keys of some of them, as JSON
 */
public record Comparison(long missing, long extra, long different, List<String> sample) {
    public static final Comparison SAME = new Comparison(0, 0, 0, List.of());

    private static final int MOST_SAMPLED = 20;

    public Comparison plus(byte[] key, boolean held, boolean wanted) {
        return new Comparison(
                missing + (held ? 0 : 1),
                extra + (wanted ? 0 : 1),
                different + (held && wanted ? 1 : 0),
                sample.size() == MOST_SAMPLED
                        ? sample
                        : Stream.concat(sample.stream(), Stream.of(new String(key, UTF_8)))
                                .toList());
    }
}
