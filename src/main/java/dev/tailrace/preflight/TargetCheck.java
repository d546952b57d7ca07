package dev.tailrace.preflight;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.schema.TableDefinition;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** Whether a MySQL table can take what the job writes to it. */
final class TargetCheck {
    private TargetCheck() {}

    static List<Problem> run(PlannedTable table) {
        String name = table.option("table-name");
        try (Connection connection = DriverManager.getConnection(
                table.option("url"),
                table.options().get("username"),
                table.options().get("password"))) {
            TableDefinition definition = TableDefinition.read(connection, Queries.quote(name));
            List<Problem> missing = Columns.missing(table, name, definition);
            return missing.isEmpty() ? checkKey(table, name, definition) : missing;
        } catch (SQLException e) {
            Problem problem = MySqlErrors.explain(e);
            return List.of(
                    problem.code().isPassing()
                            ? problem
                            : problem.at(table.definition().location()));
        }
    }

    /** An upsert finds its row through a unique key. With none on the sink's key, every update adds a row. */
    private static List<Problem> checkKey(PlannedTable table, String name, TableDefinition definition) {
        List<String> key = table.key();
        boolean found = definition.uniqueKeys().values().stream()
                .anyMatch(unique -> unique.size() == key.size()
                        && unique.stream().allMatch(part -> Columns.containsIgnoringCase(key, part.column())));
        if (key.isEmpty() || found) {
            return List.of();
        }
        return List.of(new Problem(
                ErrorCode.TABLE_MISMATCH,
                "MySQL table %s has no unique key on (%s), so every update would add a row"
                        .formatted(name, String.join(", ", key)),
                "run ALTER TABLE %s ADD UNIQUE (%s)"
                        .formatted(
                                Queries.quote(name),
                                key.stream().map(Queries::quote).collect(joining(", "))),
                table.definition().location()));
    }
}
