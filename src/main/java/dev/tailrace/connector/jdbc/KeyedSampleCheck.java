package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tailrace.connector.commit.SinkProgress;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/**
 * Watches the rows that changed last, since a table that goes back in time takes those back first. MySQL computes their
 * digests, so it does not matter how it converts a value.
 */
final class KeyedSampleCheck implements Sample.Check {
    private static final int PRESENT = 10;
    private static final int DELETED = 4;
    /** Many writes change nothing, so more are looked at than are kept. */
    private static final int CANDIDATES = 24;
    /** Rows that are so much older than the newest add little, and may be purged on purpose. */
    private static final Duration AGE = Duration.ofHours(1);

    private final RowStatements statements;
    private final Ledger ledger;
    private final Target target;
    private final List<String> layout;
    private final boolean emptied;
    private final Map<String, Sample.Row> watched = new LinkedHashMap<>();
    private final Map<String, List<String>> candidates = new LinkedHashMap<>();
    /** What those rows hold that are not as they were left. A commit whose answer was lost may explain it. */
    private final Map<String, List<String>> suspects = new HashMap<>();

    private final Set<String> reappeared = new HashSet<>();
    private final Set<String> rewritten = new HashSet<>();
    private final boolean filled;
    private boolean wrote;

    KeyedSampleCheck(RowStatements statements, Ledger ledger, Sample saved, boolean filled) throws SQLException {
        this.statements = statements;
        this.ledger = ledger;
        this.target = statements.target();
        this.filled = filled;
        this.emptied = saved.filled() && !filled;
        this.layout = statements.columns().declared().stream()
                .map(column -> column.type() + column.collation())
                .toList();
        Map<String, List<String>> found = digests(Lists.transform(saved.rows(), Sample.Row::key));
        for (Sample.Row row : saved.rows()) {
            List<String> now = requireNonNull(found.get(row.key()));
            watched.put(row.key(), new Sample.Row(row.key(), row.changed(), now));
            if (!agree(row.digests(), now, saved.layout())) {
                suspects.put(row.key(), now);
                if (row.digests().isEmpty()) {
                    reappeared.add(row.key());
                }
            }
        }
    }

    @Override
    public void beforeGroup(List<RowData> group) throws SQLException {
        if (!suspects.isEmpty()) {
            group.stream()
                    .map(statements.key()::encode)
                    .filter(suspects::containsKey)
                    .forEach(rewritten::add);
        }
        int count = Math.min(CANDIDATES, group.size());
        candidates.clear();
        candidates.putAll(digests(IntStream.range(0, count)
                .mapToObj(step -> group.get(group.size() - 1 - (int) ((long) step * group.size() / count)))
                .filter(statements.columns()::hasStorableKey)
                .map(statements.key()::encode)
                .filter(key -> !watched.containsKey(key))
                .toList()));
    }

    @Override
    public void afterBatch() throws SQLException {
        candidates.forEach((key, before) -> watched.put(key, new Sample.Row(key, 0, before)));
        Map<String, List<String>> found = digests(List.copyOf(watched.keySet()));
        // A row that already held what this batch gives it had the batch.
        suspects.entrySet()
                .removeIf(row ->
                        rewritten.contains(row.getKey()) && row.getValue().equals(found.get(row.getKey())));
        long now = System.currentTimeMillis();
        watched.replaceAll((key, row) ->
                row.digests().equals(found.get(key)) ? row : new Sample.Row(key, now, requireNonNull(found.get(key))));
        wrote = true;
    }

    @Override
    public Sample verdict(Optional<RowData> lastPut) throws SQLException {
        boolean filledNow = wrote
                ? watched.values().stream().anyMatch(row -> !row.digests().isEmpty())
                        || JdbcCalls.hasRows(statements.connection(), target.table())
                : filled;
        // The commit whose answer was lost may have deleted the last row.
        boolean lostAll = emptied && (!wrote || filledNow);
        if (lostAll || !suspects.isEmpty()) {
            stopUnlessOthersExplain(lostAll);
        }
        long newest =
                watched.values().stream().mapToLong(Sample.Row::changed).max().orElse(0);
        List<Sample.Row> recent = watched.values().stream()
                .filter(row -> newest - row.changed() < AGE.toMillis())
                .sorted(Comparator.comparingLong(Sample.Row::changed).reversed())
                .toList();
        return new Sample(
                filledNow,
                layout,
                Stream.concat(
                                recent.stream()
                                        .filter(row -> !row.digests().isEmpty())
                                        .limit(PRESENT),
                                recent.stream()
                                        .filter(row -> row.digests().isEmpty())
                                        .limit(DELETED))
                        .toList());
    }

    /** Another writer may take up a key that this one has deleted, and a foreign key may delete a row first. */
    private void stopUnlessOthersExplain(boolean lostAll) throws SQLException {
        boolean shared = ledger.isShared(statements.connection());
        if (shared) {
            suspects.keySet().removeAll(reappeared);
        }
        if (!lostAll && isDeletedByCascades()) {
            suspects.values().removeIf(List::isEmpty);
        }
        if (!suspects.isEmpty() || (lostAll && !shared)) {
            throw SinkProgress.behind(target.toString());
        }
    }

    private boolean isDeletedByCascades() throws SQLException {
        return !JdbcCalls.rows(
                        statements.connection(),
                        "SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = DATABASE() AND TABLE_NAME = ? AND DELETE_RULE = 'CASCADE'",
                        target.table())
                .isEmpty();
    }

    /** An ALTER may spell a column's values anew. */
    private boolean agree(List<String> then, List<String> now, List<String> layoutThen) {
        return then.size() == now.size()
                && IntStream.range(0, now.size())
                        .allMatch(column -> then.get(column).equals(now.get(column))
                                || !layoutThen.get(column).equals(layout.get(column)));
    }

    private Map<String, List<String>> digests(List<String> keys) throws SQLException {
        Map<String, List<String>> found = new LinkedHashMap<>();
        if (keys.isEmpty()) {
            return found;
        }
        String digests = statements.columns().declared().stream()
                .map(column -> (column.isA("timestamp") ? "CRC32(UNIX_TIMESTAMP(%s))" : "CRC32(%s)")
                        .formatted(column.quoted()))
                .collect(joining(", "));
        keys.forEach(key -> found.put(key, List.of()));
        for (List<String> row : statements
                .key()
                .ask(
                        statements.connection(),
                        keys,
                        (index, prefix) -> "SELECT %d, %s FROM %s%s"
                                .formatted(
                                        index,
                                        digests,
                                        target.quoted(),
                                        statements.columns().whereKey(prefix)))) {
            found.put(keys.get(Integer.parseInt(row.get(0))), List.copyOf(row.subList(1, row.size())));
        }
        return found;
    }
}
