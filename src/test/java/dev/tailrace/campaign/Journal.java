package dev.tailrace.campaign;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeRangeSet;
import dev.tailrace.demo.OrdersTraffic.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What was written to one table. Its topic must show each change once, except that a snapshot may show several as their net effect. */
final class Journal {
    private static final Pattern MESSAGE = Pattern.compile("\\{\"data\":(\\{\"\\w+\":(\\d+),.*}),\"op\":\"(..)\"}");
    private static final Pattern ADDED = Pattern.compile(",\"added(\\d+)\":\\1(?=[,}])");
    private static final String ABSENT = "";

    /** A row's value, and the number of the change that gave it that. */
    private record Version(String row, int change) {}

    private final ListMultimap<Long, Version> versions = ArrayListMultimap.create();
    private final RangeSet<Integer> inSnapshots = TreeRangeSet.create();
    private int changes;
    private int addedColumns;

    synchronized void add(Change change) {
        if (!change.op().equals("-U")) {
            versions.put(change.key(), new Version(change.op().equals("-D") ? ABSENT : change.data(), changes++));
        }
    }

    synchronized int size() {
        return changes;
    }

    synchronized int sizeInSnapshots() {
        return inSnapshots.asRanges().stream()
                .mapToInt(range -> range.upperEndpoint() - range.lowerEndpoint())
                .sum();
    }

    /** Returns the definition of one more column that every row must come to have. No write names it. */
    synchronized String addColumn() {
        return "added%1$d INT NOT NULL DEFAULT %1$d".formatted(++addedColumns);
    }

    /** A snapshot has ended, which began when there were so many changes. */
    synchronized void snapshotSince(int first) {
        // A write that moves a key is two changes, and may be committed before they are added.
        inSnapshots.add(Range.closedOpen(first, changes + 2));
    }

    /** Throws unless the topic's messages, each key's in order, tell the same story. */
    synchronized void check(List<String> messages) {
        ListMultimap<Long, Matcher> byKey = ArrayListMultimap.create();
        for (String message : messages) {
            Matcher parts = MESSAGE.matcher(message);
            checkState(parts.matches(), "%s is no change", message);
            byKey.put(Long.valueOf(parts.group(2)), parts);
        }
        for (long key : Sets.union(byKey.keySet(), versions.keySet())) {
            List<String> published = withoutAddedColumns(rowsOf(byKey.get(key)));
            checkState(
                    agree(versions.get(key), published),
                    "the row was %s, and the topic has %s",
                    versions.get(key),
                    published);
        }
    }

    /** The values that one key's messages give its row, each of which must follow from the one before. */
    private static List<String> rowsOf(List<Matcher> messages) {
        List<String> rows = new ArrayList<>();
        boolean inUpdate = false;
        for (Matcher message : messages) {
            String op = message.group(3);
            String known = Iterables.getLast(rows, ABSENT);
            boolean follows =
                    switch (op) {
                        case "+I" -> !inUpdate && known.equals(ABSENT);
                        case "+U" -> inUpdate;
                        default -> !inUpdate && known.equals(message.group(1));
                    };
            checkState(follows, "%s follows %s", message.group(), rows);
            inUpdate = op.equals("-U");
            if (!inUpdate) {
                rows.add(op.equals("-D") ? ABSENT : message.group(1));
            }
        }
        checkState(!inUpdate, "half an update follows %s", rows);
        return rows;
    }

    /** A row gains added columns with a change, or in an update of their own. It loses none, and ends with all. */
    private List<String> withoutAddedColumns(List<String> rows) {
        List<String> narrow = new ArrayList<>();
        long had = 0;
        for (String row : rows) {
            long has = row.equals(ABSENT) ? had : ADDED.matcher(row).results().count();
            checkState(has >= had, "a row has lost an added column: %s", rows);
            String written = ADDED.matcher(row).replaceAll("");
            if (has == had || !written.equals(Iterables.getLast(narrow, ABSENT))) {
                narrow.add(written);
            }
            had = has;
        }
        checkState(
                had == addedColumns || Iterables.getLast(rows, ABSENT).equals(ABSENT),
                "a row lacks an added column: %s",
                rows);
        return narrow;
    }

    /** A value may come twice, so this keeps every place in the written history where the published one could stand. */
    private boolean agree(List<Version> changed, List<String> published) {
        List<Version> written = new ArrayList<>(changed);
        written.add(0, new Version(ABSENT, -1));
        Set<Integer> places = Sets.union(Set.of(0), reachable(written, Set.of(0), ABSENT));
        for (String row : published) {
            Set<Integer> next = reachable(written, places, row);
            places = Sets.union(next, reachable(written, next, row));
        }
        return places.contains(written.size() - 1);
    }

    /** The next version, if it is this row; or a later one, if those between were replaced during a snapshot. */
    private Set<Integer> reachable(List<Version> written, Set<Integer> places, String row) {
        Set<Integer> found = new HashSet<>();
        for (int place : places) {
            for (int next = place + 1;
                    next < written.size()
                            && (next == place + 1
                                    || inSnapshots.contains(written.get(next).change()));
                    next++) {
                if (written.get(next).row().equals(row)) {
                    found.add(next);
                }
            }
        }
        return found;
    }
}
