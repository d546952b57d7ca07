package dev.tailrace.connector.mysql.snapshot;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.Continuity;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.binlog.RowChange;
import dev.tailrace.connector.mysql.server.Session;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.FinishedSnapshotSplitInfo;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.jspecify.annotations.Nullable;

/** Drops the binlog's changes to chunks that were read later, and so already hold them. */
public final class HandOver {
    static final Comparator<Position> IN_LOG_ORDER =
            (left, right) -> left.isBefore(right) ? -1 : right.isBefore(left) ? 1 : 0;

    private record Chunk(FinishedSnapshotSplitInfo info, Position watermark) {}

    private final MySqlBinlogSplit split;
    private final Session session;

    /** Those whose watermark lies ahead, the nearest first. */
    private final Deque<Chunk> ahead;

    private final Supplier<KeyOrder> order;
    private @Nullable List<KeyRange> ranges;

    public HandOver(MySqlBinlogSplit split, Session session) {
        this.split = split;
        this.session = session;
        this.order = Suppliers.memoize(() -> Splits.keyOrderIn(split.getStartingOffset()));
        this.ahead = split.getFinishedSnapshotSplitInfos().stream()
                .map(info ->
                        new Chunk(info, Bookmark.of(info.getHighWatermark()).position()))
                .sorted(Comparator.comparing(Chunk::watermark, IN_LOG_ORDER))
                .collect(Collectors.toCollection(ArrayDeque::new));
        if (!ahead.isEmpty()) {
            // A watermark that this log never reaches would hide its chunk's changes for good.
            new Continuity(session).locate(ahead.getLast().watermark());
        }
    }

    public boolean isOver() {
        return ahead.isEmpty();
    }

    public boolean passesAChunkAt(Position position) {
        return !ahead.isEmpty() && !position.isBefore(ahead.getFirst().watermark());
    }

    public void moveTo(Position position) {
        while (passesAChunkAt(position)) {
            ahead.remove();
            ranges = null;
        }
    }

    /** The changes, with null for each side that a chunk holds. A changed key can leave one side and not the other. */
    public List<RowChange> filter(List<RowChange> changes, int[] key) {
        if (ranges == null) {
            ranges = KeyRange.joined(ahead.stream()
                    .map(chunk -> KeyRange.of(
                            chunk.info().getSplitStart(), chunk.info().getSplitEnd()))
                    .toList());
        }
        KeyOrder keys = order.get();
        Set<List<String>> held = keys.within(
                session,
                changes.stream()
                        .flatMap(change -> Stream.of(change.before(), change.after()))
                        .filter(Objects::nonNull)
                        .map(row -> keys.keyOf(row, key))
                        .collect(toSet()),
                ranges);
        return changes.stream()
                .map(change -> new RowChange(
                        change.before() == null || held.contains(keys.keyOf(change.before(), key))
                                ? null
                                : change.before(),
                        change.after() == null || held.contains(keys.keyOf(change.after(), key))
                                ? null
                                : change.after()))
                .toList();
    }

    /** The binlog split for a checkpoint. */
    public MySqlBinlogSplit splitAt(Bookmark bookmark) {
        BinlogOffset offset = isOver() ? bookmark.toOffset() : Splits.withKeyOrder(bookmark.toOffset(), order.get());
        return new MySqlBinlogSplit(
                split.splitId(),
                offset,
                split.getEndingOffset(),
                ahead.stream().map(Chunk::info).toList(),
                Map.of(),
                ahead.size());
    }
}
