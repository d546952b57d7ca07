package dev.tailrace.connector.mysql.binlog;

import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.schema.TableState;
import java.util.BitSet;
import java.util.List;

/** One event's committed changes to the captured table. They are decoded by whoever takes them. */
public final class LoggedRows {
    private final Event event;
    private final RowLayout layout;
    private final TableSchema schema;
    private final Bookmark before;
    private final Origin origin;
    private final TableState.Drift drift;

    LoggedRows(
            Event event, RowLayout layout, TableSchema schema, Bookmark before, Origin origin, TableState.Drift drift) {
        this.event = event;
        this.layout = layout;
        this.schema = schema;
        this.before = before;
        this.origin = origin;
        this.drift = drift;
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

    /** At this event, which may be graver than at the start of its transaction. */
    public TableState.Drift drift() {
        return drift;
    }

    public int bytes() {
        return event.length();
    }
}
