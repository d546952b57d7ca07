package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.mysql.schema.TableState;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to go on reading the binlog. It is stored as Flink CDC's offset, under its keys where it has one.
 *
 * @param rowsDone how many changes of the next transaction on the table have been emitted
 * @param partialGtid that transaction's GTID, if it has one and some of it is done
 */
public record Bookmark(
        Position position,
        TableState table,
        long rowsDone,
        @Nullable String partialGtid) {
    private static final String SERVER = "server_uuid";
    private static final String FILE_CREATED = "file_created";
    private static final String MILLIS = "ts_ms";
    private static final String TABLE = "table";
    private static final String PARTIAL_GTID = "partial_gtid";

    public Bookmark(Position position, TableState table) {
        this(position, table, 0, null);
    }

    /** False for an offset that only says where the user wants to start. */
    public static boolean isIn(BinlogOffset offset) {
        return offset.getOffset().containsKey(SERVER);
    }

    public static Bookmark of(BinlogOffset offset) {
        Map<String, String> values = offset.getOffset();
        return new Bookmark(
                new Position(
                        requireNonNull(values.get(SERVER)),
                        offset.getFilename(),
                        Long.parseLong(values.get(FILE_CREATED)),
                        offset.getPosition(),
                        offset.getGtidSet() == null ? null : Gtids.parse(offset.getGtidSet()),
                        Long.parseLong(values.get(MILLIS))),
                StateJson.read(requireNonNull(values.get(TABLE)), TableState.class),
                offset.getRestartSkipRows(),
                values.get(PARTIAL_GTID));
    }

    public BinlogOffset toOffset() {
        Map<String, String> values = new HashMap<>(BinlogOffset.builder()
                .setBinlogFilePosition(position.file(), position.offset())
                .setSkipRows(rowsDone)
                .build()
                .getOffset());
        values.put(SERVER, position.server());
        values.put(FILE_CREATED, String.valueOf(position.fileCreated()));
        values.put(MILLIS, String.valueOf(position.millis()));
        values.put(TABLE, StateJson.write(table));
        if (position.gtids() != null) {
            values.put(BinlogOffset.GTID_SET_KEY, position.gtids().toString());
        }
        if (partialGtid != null) {
            values.put(PARTIAL_GTID, partialGtid);
        }
        return new BinlogOffset(values);
    }
}
