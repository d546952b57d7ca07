package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * INSERT ... ON DUPLICATE KEY UPDATE, which takes a thousand rows at once. As it comes, it overwrites whichever row any unique key
 * matches, by any collation. This one fails instead, unless that row has the very same key.
 */
final class Upsert {
    private Upsert() {}

    /** What follows the INSERT. Empty if it could not find a key's row, or could not fail. An AUTO_INCREMENT column takes NULL, and spends values. */
    static Optional<String> clause(Connection connection, Target target, TargetColumns columns) throws SQLException {
        List<StoredColumn> key =
                target.key().stream().map(columns.declared()::get).toList();
        Optional<StoredColumn> refusingNull = key.stream()
                // A TIMESTAMP may take NULL for the present time.
                .filter(column -> !column.nullable() && !column.isA("timestamp"))
                .findFirst();
        if (refusingNull.isEmpty()
                || columns.stored().stream().anyMatch(StoredColumn::counts)
                || !isUnique(connection, target, key)) {
            return Optional.empty();
        }
        String guard = "%1$s = IF(%2$s, %1$s, NULL)"
                .formatted(
                        refusingNull.get().quoted(),
                        key.stream().map(Upsert::isSame).collect(joining(" AND ")));
        Stream<String> values = columns.declared().stream()
                .filter(column -> !key.contains(column))
                .map(column -> "%1$s = VALUES(%1$s)".formatted(column.quoted()));
        return Optional.of(
                Stream.concat(Stream.of(guard), values).collect(joining(", ", " ON DUPLICATE KEY UPDATE ", "")));
    }

    private static String isSame(StoredColumn column) {
        return (column.isText() ? "CAST(%1$s AS BINARY) = CAST(VALUES(%1$s) AS BINARY)" : "%1$s = VALUES(%1$s)")
                .formatted(column.quoted());
    }

    /** The index that was there at the start may have been dropped. */
    private static boolean isUnique(Connection connection, Target target, List<StoredColumn> key) throws SQLException {
        Set<String> names = key.stream().map(StoredColumn::name).collect(toSet());
        SetMultimap<String, String> indexes = HashMultimap.create();
        try (Statement statement = connection.createStatement();
                ResultSet parts =
                        statement.executeQuery("SHOW INDEX FROM " + target.quoted() + " WHERE Non_unique = 0")) {
            while (parts.next()) {
                indexes.put(parts.getString("Key_name"), parts.getString("Column_name"));
            }
        }
        return Multimaps.asMap(indexes).containsValue(names);
    }
}
