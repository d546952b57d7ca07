package dev.tailrace.connector.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.binlog.Position;
import dev.tailrace.connector.mysql.schema.TableState;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.jspecify.annotations.Nullable;

/** The watermarks of the finished chunks. Only the earliest keeps its schema, since the binlog is read from there. */
final class Watermarks {
    private record Earliest(String chunk, Position position) {}

    private final Map<String, BinlogOffset> byChunk = new HashMap<>();
    private volatile @Nullable Earliest earliest;

    void add(String id, BinlogOffset watermark) {
        Position position = Bookmark.of(watermark).position();
        Earliest first = earliest;
        boolean isFirst = first == null
                || position.isBefore(first.position())
                || (!first.position().isBefore(position)
                        && knowsMore(watermark, requireNonNull(byChunk.get(first.chunk()))));
        byChunk.put(id, isFirst ? watermark : Splits.withoutSchema(watermark));
        if (isFirst) {
            if (first != null) {
                byChunk.computeIfPresent(first.chunk(), (same, old) -> Splits.withoutSchema(old));
            }
            earliest = new Earliest(id, position);
        }
    }

    Map<String, BinlogOffset> byChunk() {
        return Collections.unmodifiableMap(byChunk);
    }

    String earliestChunk() {
        return requireNonNull(earliest).chunk();
    }

    /** Zero before there is a watermark. Any thread may call this. */
    long earliestMillis() {
        Earliest first = earliest;
        return first == null ? 0 : first.position().millis();
    }

    BinlogOffset latest() {
        return Collections.max(
                byChunk.values(),
                Comparator.comparing(watermark -> Bookmark.of(watermark).position(), HandOver.IN_LOG_ORDER));
    }

    long rowsRead() {
        return byChunk.values().stream().mapToLong(Splits::rows).sum();
    }

    void forgetChunks() {
        byChunk.clear();
    }

    /** Of two watermarks at one position: the one that still has its schema, and saw the graver drift. */
    private static boolean knowsMore(BinlogOffset watermark, BinlogOffset other) {
        return Comparator.comparing(TableState::current)
                        .thenComparing(TableState::drift)
                        .compare(
                                Bookmark.of(watermark).table(),
                                Bookmark.of(other).table())
                > 0;
    }
}
