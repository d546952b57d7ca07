package dev.tailrace.connector.mysql.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Set;

/**
 * A table's columns at one place in the binlog.
 *
 * @param keyIndex the name of the index that makes the key unique
 * @param key empty once nothing makes it unique any more
 */
public record TableSchema(List<Column> columns, String keyIndex, List<KeyPart> key) {
    static final String PRIMARY = "PRIMARY";

    /** The label is the column's name in message keys. It outlives a rename, so that a row keeps its partition. */
    public record KeyPart(String column, String label) {}

    static TableSchema of(List<Column> columns, String keyIndex, List<String> key) {
        return new TableSchema(
                columns,
                keyIndex,
                key.stream().map(name -> new KeyPart(name, name)).toList());
    }

    /** Negative if there is no such column. */
    public int indexOf(String name) {
        return Iterables.indexOf(columns, column -> column.isNamed(name));
    }

    public int[] keyPositions() {
        return key.stream().mapToInt(part -> indexOf(part.column())).toArray();
    }

    /** In this order, which is part of a message key's bytes. */
    boolean isKeyedBy(List<String> names) {
        return names.size() == key.size()
                && Streams.zip(names.stream(), keyColumns().stream(), String::equalsIgnoreCase)
                        .allMatch(same -> same);
    }

    public Set<String> columnNames() {
        return columns.stream().map(Column::name).collect(toSet());
    }

    public List<String> keyColumns() {
        return key.stream().map(KeyPart::column).toList();
    }
}
