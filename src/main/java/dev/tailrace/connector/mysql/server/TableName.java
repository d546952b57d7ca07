package dev.tailrace.connector.mysql.server;

import java.io.Serializable;
import java.util.Locale;

/** A MySQL table's name. */
public record TableName(String database, String table) implements Serializable {
    public String quoted() {
        return Queries.quote(database) + "." + Queries.quote(table);
    }

    public TableName inLowerCase() {
        return new TableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
    }

    /** The one table that {@code database-name} and {@code table-name} mean. Each is a name, or else a pattern. */
    public TableName resolve(Session session) {
        return TableSearch.find(session, this);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
