package dev.tailrace.connector.mysql.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Literals;
import dev.tailrace.connector.mysql.value.SelectedValues;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The order of a table's key, as SQL. Java never compares two keys: it only writes them back as literals. A bound is
 * one literal for each column, and a range runs from behind its start up to and including its end.
 */
public record KeyOrder(List<Part> parts) {
    /** The collation is empty for what is not text. */
    public record Part(Column column, String collation, boolean descending) {}

    public static KeyOrder of(TableDefinition definition, TableSchema schema) {
        return new KeyOrder(requireNonNull(definition.uniqueKeys().get(schema.keyIndex())).stream()
                .map(part -> {
                    TableDefinition.Field field =
                            definition.field(part.column()).orElseThrow();
                    return new Part(field.column(), field.collation(), part.descending());
                })
                .toList());
    }

    /** The key of a row, whose key columns are at these positions. */
    public List<String> keyOf(Object[] row, int[] positions) {
        List<String> literals = new ArrayList<>(positions.length);
        for (int index = 0; index < positions.length; index++) {
            literals.add(Literals.of(
                    parts.get(index).column().type(), parts.get(index).collation(), row[positions[index]]));
        }
        return literals;
    }

    /** A query for the rows of a range, in order. */
    String select(List<Column> columns, TableName table, KeyRange range) {
        return "SELECT %s FROM %s WHERE %s ORDER BY %s"
                .formatted(
                        columns.stream().map(SelectedValues::expression).collect(joining(", ")),
                        table.quoted(),
                        condition(range),
                        parts.stream()
                                .map(part -> Queries.quote(part.column().name()) + (part.descending() ? " DESC" : ""))
                                .collect(joining(", ")));
    }

    static String purposeOfSelect(TableName table) {
        return "find the next rows of %s; if its key is on a prefix of a column or on a SET, each query sorts the table"
                .formatted(table);
    }

    /** The key of the row that ends a range of this many rows behind the start, if there are so many. */
    public Optional<List<String>> keyAfter(Session session, TableName table, List<String> start, long rows) {
        return rowAfter(session, table, start, rows)
                .map(key -> keyOf(key, IntStream.range(0, key.length).toArray()));
    }

    /** The same, as the values of the key's columns. */
    Optional<Object[]> rowAfter(Session session, TableName table, List<String> start, long rows) {
        String sql = select(Lists.transform(parts, Part::column), table, new KeyRange(start, List.of()))
                + " LIMIT 1 OFFSET " + (rows - 1);
        return session.search(purposeOfSelect(table), connection -> {
            try (Statement statement = connection.createStatement();
                    ResultSet result = statement.executeQuery(sql)) {
                if (!result.next()) {
                    return Optional.empty();
                }
                Object[] key = new Object[parts.size()];
                for (int index = 0; index < key.length; index++) {
                    key[index] = SelectedValues.parse(parts.get(index).column().type(), result.getBytes(index + 1));
                }
                return Optional.of(key);
            }
        });
    }

    /** Asks MySQL which of the keys lie in any of the ranges. */
    Set<List<String>> within(Session session, Collection<List<String>> keys, List<KeyRange> ranges) {
        String names =
                parts.stream().map(part -> Queries.quote(part.column().name())).collect(joining(", "));
        String condition = ranges.stream().map(this::condition).collect(joining(" OR "));
        Set<List<String>> found = new HashSet<>();
        for (List<List<String>> batch : Iterables.partition(keys, 500)) {
            String rows = IntStream.range(0, batch.size())
                    .mapToObj(index -> "ROW(" + index + ", " + String.join(", ", batch.get(index)) + ")")
                    .collect(joining(", "));
            session.rows("SELECT `#` FROM (VALUES %s) AS k (`#`, %s) WHERE %s".formatted(rows, names, condition))
                    .forEach(row -> found.add(batch.get(Integer.parseInt(row.get(0)))));
        }
        return found;
    }

    private String condition(KeyRange range) {
        return "(" + (range.start().isEmpty() ? "TRUE" : beyond(range.start(), 0, true)) + " AND "
                + (range.end().isEmpty() ? "TRUE" : beyond(range.end(), 0, false)) + ")";
    }

    /** Spelled out, because MySQL uses no index range for a comparison of rows. */
    private String beyond(List<String> bound, int index, boolean after) {
        Part part = parts.get(index);
        String name = part.column().type().kind() == ColumnType.Kind.SET
                ? SelectedValues.expression(part.column())
                : Queries.quote(part.column().name());
        String strictly = strictly(part, name, bound.get(index), after != part.descending());
        String equal = name + " = " + bound.get(index);
        if (index + 1 < parts.size()) {
            return "(%s OR (%s AND %s))".formatted(strictly, equal, beyond(bound, index + 1, after));
        }
        return after ? strictly : "(%s OR %s)".formatted(strictly, equal);
    }

    private static String strictly(Part part, String name, String literal, boolean greater) {
        if (part.column().type().kind() != ColumnType.Kind.ENUM) {
            return name + (greater ? " > " : " < ") + literal;
        }
        // Only equality uses an index on an ENUM.
        int member = Integer.parseInt(literal);
        String others = (greater
                        ? IntStream.rangeClosed(
                                member + 1, part.column().type().members().size())
                        : IntStream.range(0, member))
                .mapToObj(String::valueOf)
                .collect(joining(", "));
        return others.isEmpty() ? "FALSE" : name + " IN (" + others + ")";
    }
}
