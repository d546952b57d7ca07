package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.mysql.schema.TableSchema;
import java.util.BitSet;
import java.util.List;

/** One event's committed changes to the captured table. They are decoded by whoever takes them. */
public final class LoggedRows {
    private final Event event;
    private final RowLayout layout;
    private final TableSchema schema;
    private final Bookmark before;
    private final Origin origin;

    LoggedRows(Event event, RowLayout layout, TableSchema schema, Bookmark before, Origin origin) {
        this.event = event;
        this.layout = layout;
        this.schema = schema;
        this.before = before;
        this.origin = origin;
    }

    public List<RowChange> decode(BitSet wantedColumns) {
        return layout.decode(event, wantedColumns);
    }

    public TableSchema schema() {
        return schema;
    }

    /** Where their transaction starts. */
    public Bookmark before() {
        return before;
    }

    public Origin origin() {
        return origin;
    }

    public int bytes() {
        return event.length();
    }
}
