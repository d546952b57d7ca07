package dev.tailrace.connector.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.google.common.collect.Iterables;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tables whose changes reach the captured one through foreign keys. MySQL logs only the first table's rows. */
public final class Cascades {
    private static final String PARENTS = """
            SELECT k.REFERENCED_TABLE_SCHEMA, k.REFERENCED_TABLE_NAME, k.REFERENCED_COLUMN_NAME, r.DELETE_RULE, r.UPDATE_RULE
            FROM information_schema.KEY_COLUMN_USAGE AS k
            JOIN information_schema.REFERENTIAL_CONSTRAINTS AS r USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_NAME)
            WHERE k.TABLE_SCHEMA = ? AND k.TABLE_NAME = ? AND r.CONSTRAINT_SCHEMA = ?""";
    private static final String COLUMNS =
            "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION";

    /** A parent that this user may not see has no columns. */
    private static final class Parent {
        final List<String> columns;
        final BitSet referenced = new BitSet();
        boolean onDelete;
        boolean onUpdate;

        Parent(List<String> columns) {
            this.columns = columns;
        }
    }

    private final Map<TableName, Parent> parents = new LinkedHashMap<>();

    public Cascades(Session session, TableName table) {
        addParentsOf(table, session);
    }

    public Set<TableName> tables() {
        return parents.keySet();
    }

    boolean startsOne(TableName table, RowLayout layout, Event rows) {
        Parent parent = parents.get(table);
        if (parent == null || EventType.isWrite(rows.type())) {
            return false;
        }
        if (EventType.isDelete(rows.type())) {
            return parent.onDelete;
        }
        return parent.onUpdate
                && (!layout.isWhole(rows)
                        || layout.columnCount() != parent.columns.size()
                        || layout.decode(rows, parent.referenced).stream()
                                .anyMatch(change -> !Arrays.deepEquals(change.before(), change.after())));
    }

    private void addParentsOf(TableName child, Session session) {
        for (List<String> key : session.rows(PARENTS, child.database(), child.table(), child.database())) {
            if (acts(key.get(3)) || acts(key.get(4))) {
                TableName name = new TableName(key.get(0), key.get(1));
                boolean isNew = !parents.containsKey(name);
                Parent parent = parents.computeIfAbsent(
                        name,
                        same -> new Parent(session.rows(COLUMNS, name.database(), name.table()).stream()
                                .map(row -> row.get(0))
                                .toList()));
                parent.onDelete |= acts(key.get(3));
                parent.onUpdate |= acts(key.get(4));
                parent.referenced.set(Math.max(0, Iterables.indexOf(parent.columns, key.get(2)::equalsIgnoreCase)));
                if (isNew) {
                    addParentsOf(name, session);
                }
            }
        }
    }

    private static boolean acts(String rule) {
        return rule.equals("CASCADE") || rule.startsWith("SET");
    }
}
