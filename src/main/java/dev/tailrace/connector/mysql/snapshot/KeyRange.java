package dev.tailrace.connector.mysql.snapshot;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** From behind one key up to and including another. An empty bound is open. */
public record KeyRange(List<String> start, List<String> end) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    static KeyRange of(Object[] start, Object[] end) {
        return new KeyRange(
                Stream.of(start).map(String.class::cast).toList(),
                Stream.of(end).map(String.class::cast).toList());
    }

    /** The same keys in as few ranges as possible. */
    static List<KeyRange> joined(List<KeyRange> ranges) {
        Map<List<String>, KeyRange> byStart = ranges.stream().collect(toMap(KeyRange::start, range -> range));
        Set<List<String>> ends = ranges.stream().map(KeyRange::end).collect(toSet());
        List<KeyRange> joined = new ArrayList<>();
        for (KeyRange first : ranges) {
            if (first.start().isEmpty() || !ends.contains(first.start())) {
                List<String> end = first.end();
                while (!end.isEmpty() && byStart.containsKey(end)) {
                    end = byStart.get(end).end();
                }
                joined.add(new KeyRange(first.start(), end));
            }
        }
        return joined;
    }
}
