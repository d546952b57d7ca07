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
import java.util.function.Predicate;

/** The tables whose changes reach the captured one through foreign keys. MySQL logs only the first table's rows. */
public final class Cascades {
    private static final String PARENTS = """
            SELECT k.REFERENCED_TABLE_SCHEMA, k.REFERENCED_TABLE_NAME, k.REFERENCED_COLUMN_NAME, r.DELETE_RULE, r.UPDATE_RULE, k.COLUMN_NAME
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

        Parent(List<String> columns) {
            this.columns = columns;
        }

        /** Returns whether more counts than before. */
        boolean widen(boolean byDelete, boolean byUpdate, String column) {
            boolean wider = (byDelete && !onDelete) || (byUpdate && !isReferenced(column));
            onDelete |= byDelete;
            if (byUpdate) {
                referenced.set(positionOf(column));
            }
            return wider;
        }

        boolean isReferenced(String column) {
            return referenced.get(positionOf(column));
        }

        private int positionOf(String column) {
            return Math.max(0, Iterables.indexOf(columns, column::equalsIgnoreCase));
        }
    }

    private final Map<TableName, Parent> parents = new LinkedHashMap<>();

    public Cascades(Session session, TableName table) {
        addParentsOf(table, true, column -> true, session);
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
        return !parent.referenced.isEmpty()
                && (!layout.isWhole(rows)
                        || layout.columnCount() != parent.columns.size()
                        || layout.decode(layout.held(rows, parent.referenced).orElseThrow(), parent.referenced).stream()
                                .anyMatch(change -> !Arrays.deepEquals(change.before(), change.after())));
    }

    /** Only the keys whose action does something to the child that counts: a delete, or a change of some columns. */
    private void addParentsOf(TableName child, boolean deleteCounts, Predicate<String> changeCounts, Session session) {
        for (List<String> key : session.rows(PARENTS, child.database(), child.table(), child.database())) {
            boolean onDelete =
                    key.get(3).equals("CASCADE") ? deleteCounts : acts(key.get(3)) && changeCounts.test(key.get(5));
            boolean onUpdate = acts(key.get(4)) && changeCounts.test(key.get(5));
            if (onDelete || onUpdate) {
                TableName name = new TableName(key.get(0), key.get(1));
                Parent parent = parents.computeIfAbsent(
                        name,
                        same -> new Parent(session.rows(COLUMNS, name.database(), name.table()).stream()
                                .map(row -> row.get(0))
                                .toList()));
                if (parent.widen(onDelete, onUpdate, key.get(2))) {
                    addParentsOf(name, parent.onDelete, parent::isReferenced, session);
                }
            }
        }
    }

    private static boolean acts(String rule) {
        return rule.equals("CASCADE") || rule.startsWith("SET");
    }
}
