package dev.tailrace.connector.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/**
 * How a topic differs from its table, in rows.
 *
 * @param missing in the table and not in the topic
 * @param extra in the topic and not in the table
 * @param sample the message keys of some of them, as JSON
 */
public record Comparison(long missing, long extra, long different, List<String> sample) {
    public static final Comparison SAME = new Comparison(0, 0, 0, List.of());

    private static final int MOST_SAMPLED = 20;

    public Comparison plus(byte[] key, boolean inTopic, boolean inTable) {
        return new Comparison(
                missing + (inTopic ? 0 : 1),
                extra + (inTable ? 0 : 1),
                different + (inTopic && inTable ? 1 : 0),
                sample.size() == MOST_SAMPLED
                        ? sample
                        : Stream.concat(sample.stream(), Stream.of(new String(key, UTF_8)))
                                .toList());
    }
}
