package dev.tailrace.connector.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.mysql.binlog.Bookmark;
import dev.tailrace.connector.mysql.schema.TableState;
import io.debezium.relational.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSchemalessSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Our chunks and watermarks in the shape of Flink CDC's splits, which carry them through events and checkpoints. */
public final class Splits {
    /** A job captures one table. */
    static final TableId TABLE = new TableId("captured", null, "table");

    private static final String UNTIL = "until";
    private static final String ROWS = "rows";
    private static final String KEY_ORDER = "key_order";

    private Splits() {}

    static MySqlSchemalessSnapshotSplit chunk(String id, KeyOrder order, KeyRange range) {
        RowType keyType =
                new RowType(List.of(new RowType.RowField("key", VarCharType.STRING_TYPE, StateJson.write(order))));
        return new MySqlSchemalessSnapshotSplit(
                TABLE, id, keyType, range.start().toArray(), range.end().toArray(), null);
    }

    static KeyOrder orderOf(MySqlSnapshotSplit chunk) {
        return StateJson.read(
                chunk.getSplitKeyType().getFields().get(0).getDescription().orElseThrow(), KeyOrder.class);
    }

    static KeyRange rangeOf(MySqlSnapshotSplit chunk) {
        return KeyRange.of(requireNonNull(chunk.getSplitStart()), requireNonNull(chunk.getSplitEnd()));
    }

    /** A reader may finish a chunk early, at the key {@code until}. The assigner makes a new chunk of the rest. */
    static MySqlSnapshotSplit finished(MySqlSnapshotSplit chunk, Bookmark watermark, List<String> until, long rows) {
        BinlogOffset offset =
                with(with(watermark.toOffset(), UNTIL, StateJson.write(until)), ROWS, String.valueOf(rows));
        return new MySqlSchemalessSnapshotSplit(
                TABLE, chunk.splitId(), chunk.getSplitKeyType(), chunk.getSplitStart(), chunk.getSplitEnd(), offset);
    }

    static List<String> until(BinlogOffset watermark) {
        return List.of(StateJson.read(requireNonNull(watermark.getOffset().get(UNTIL)), String[].class));
    }

    static long rows(BinlogOffset watermark) {
        return Long.parseLong(watermark.getOffset().get(ROWS));
    }

    /** Only the earliest watermark's schema is ever needed, and a large table has thousands. */
    static BinlogOffset withoutSchema(BinlogOffset watermark) {
        return with(
                new Bookmark(Bookmark.of(watermark).position(), TableState.UNKNOWN).toOffset(),
                ROWS,
                String.valueOf(rows(watermark)));
    }

    static BinlogOffset withKeyOrder(BinlogOffset offset, KeyOrder order) {
        return with(offset, KEY_ORDER, StateJson.write(order));
    }

    static KeyOrder keyOrderIn(BinlogOffset offset) {
        return StateJson.read(requireNonNull(offset.getOffset().get(KEY_ORDER)), KeyOrder.class);
    }

    private static BinlogOffset with(BinlogOffset offset, String key, String value) {
        Map<String, String> values = new HashMap<>(offset.getOffset());
        values.put(key, value);
        return new BinlogOffset(values);
    }
}
