package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.mysql.server.TableName;
import java.util.HashMap;
import java.util.Map;

/** Says whose rows an event holds, and how they lie. The event has only an id, which a table map before it explains. */
final class TableMaps {
    record Mapped(TableName table, RowLayout layout) {}

    private final Binlog binlog;
    private final Map<Long, Mapped> byId = new HashMap<>();

    /** Every transaction repeats the map, and it seldom changes. */
    private final Map<TableName, Mapped> latest = new HashMap<>();

    TableMaps(Binlog binlog) {
        this.binlog = binlog;
    }

    void add(Event tableMap) {
        TableName table = binlog.folded(tableMap.tableName());
        Mapped mapped = latest.get(table);
        if (mapped == null || !mapped.layout().isFrom(tableMap)) {
            mapped = new Mapped(table, new RowLayout(tableMap, binlog.charsets()));
            latest.put(table, mapped);
        }
        byId.put(tableMap.tableId(), mapped);
    }

    Mapped of(Event rows) {
        return requireNonNull(byId.get(rows.tableId()));
    }

    /** An id holds only within its transaction. */
    void forgetIds() {
        byId.clear();
    }
}
