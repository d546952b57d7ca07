package dev.tailrace.connector.mysql.schema;

import static java.util.stream.Collectors.toSet;

import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.problem.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What MySQL says of a table now.
 *
 * @param uniqueKeys by the key's name, the primary key first
 */
public record TableDefinition(List<Field> fields, Map<String, List<IndexPart>> uniqueKeys) {
    /** A row of SHOW FULL COLUMNS. The collation is empty for what is not text. */
    public record Field(String name, String type, String collation, boolean nullable, boolean needsAValue) {
        public Column column() {
            try {
                return new Column(name, TypeNames.listed(type));
            } catch (Tokens.Unreadable e) {
                throw ErrorCode.TABLE_MISMATCH.failure(
                        "column `%s` has the type %s, which this release does not know".formatted(name, type),
                        "give it another type, or upgrade");
            }
        }
    }

    /** The column is empty where the index is on an expression. */
    public record IndexPart(String column, boolean descending) {}

    public static TableDefinition read(Connection connection, String quotedName) throws SQLException {
        Set<String> required = Queries.rows(
                        connection,
                        "SHOW COLUMNS FROM " + quotedName
                                + " WHERE `Null` = 'NO' AND `Default` IS NULL AND Extra NOT REGEXP 'auto_increment|GENERATED'")
                .stream()
                .map(row -> row.get(0))
                .collect(toSet());
        List<Field> fields = Queries.rows(connection, "SHOW FULL COLUMNS FROM " + quotedName).stream()
                .map(row -> new Field(
                        row.get(0), row.get(1), row.get(2), row.get(3).equals("YES"), required.contains(row.get(0))))
                .toList();
        Map<String, List<IndexPart>> uniqueKeys = new LinkedHashMap<>();
        for (List<String> part : Queries.rows(connection, "SHOW INDEX FROM " + quotedName + " WHERE Non_unique = 0")) {
            uniqueKeys
                    .computeIfAbsent(part.get(2), name -> new ArrayList<>())
                    .add(new IndexPart(part.get(4), part.get(5).equals("D")));
        }
        return new TableDefinition(fields, uniqueKeys);
    }

    public static TableDefinition read(Session session, TableName table) {
        return session.call(connection -> read(connection, table.quoted()));
    }

    public List<String> columnNames() {
        return fields.stream().map(Field::name).toList();
    }

    public Optional<Field> field(String name) {
        return fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The columns of each key that tells all rows apart, which one that allows NULL does not. */
    public Map<String, List<String>> identifyingKeys() {
        Map<String, List<String>> keys = new LinkedHashMap<>();
        uniqueKeys.forEach((name, parts) ->
                keys.put(name, parts.stream().map(IndexPart::column).toList()));
        keys.values()
                .removeIf(key -> key.stream()
                        .anyMatch(column -> field(column).map(Field::nullable).orElse(true)));
        return keys;
    }

    /** Keyed by the primary key, or else by the first unique key that can stand in for one. */
    public TableSchema schema(TableName table) {
        Map.Entry<String, List<String>> key = identifyingKeys().entrySet().stream()
                .findFirst()
                .orElseThrow(() -> ErrorCode.TABLE_MISMATCH.failure(
                        table + " has no primary key, and no unique key of NOT NULL columns",
                        "run ALTER TABLE %s ADD COLUMN my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY"
                                .formatted(table.quoted())));
        return TableSchema.of(fields.stream().map(Field::column).toList(), key.getKey(), key.getValue());
    }
}
