package dev.tailrace.descriptor.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Whether a MySQL table can take what the job writes to it. One that is missing will be created. */
final class TargetCheck {
    private TargetCheck() {}

    static List<Problem> run(PlannedTable table) {
        String name = table.option("table-name");
        try (TargetDatabase database = new TargetDatabase(table)) {
            Optional<String> engine = database.engine(name);
            if (engine.isEmpty()) {
                return List.of();
            }
            TableDefinition definition = database.definition(name);
            List<Problem> problems = new ArrayList<>(Columns.missing(table, name, definition));
            if (problems.isEmpty()) {
                checkKey(table, name, definition).ifPresent(problems::add);
                problems.addAll(checkUndeclared(table, name, definition));
            }
            checkEngine(table, name, engine.get()).ifPresent(problems::add);
            return problems;
        } catch (SQLException e) {
            return List.of(table.blamedFor(MySqlErrors.explain(e)));
        }
    }

    /** Without one, each change would scan the table, and nothing would keep a key to one row. */
    private static Optional<Problem> checkKey(PlannedTable table, String name, TableDefinition definition) {
        List<String> key = table.key();
        boolean found = definition.uniqueKeys().values().stream()
                .anyMatch(unique -> unique.size() == key.size()
                        && unique.stream().allMatch(part -> Columns.containsIgnoringCase(key, part.column())));
        if (key.isEmpty() || found) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                ErrorCode.TABLE_MISMATCH,
                "MySQL table %s has no unique key on (%s), the key that the script declares"
                        .formatted(name, String.join(", ", key)),
                "run ALTER TABLE %s ADD UNIQUE (%s)"
                        .formatted(
                                Queries.quote(name),
                                key.stream().map(Queries::quote).collect(joining(", "))),
                table.definition().location()));
    }

    private static List<Problem> checkUndeclared(PlannedTable table, String name, TableDefinition definition) {
        return definition.fields().stream()
                .filter(field -> field.needsAValue() && !Columns.containsIgnoringCase(table.columns(), field.name()))
                .map(field -> new Problem(
                        ErrorCode.TABLE_MISMATCH,
                        "column `%s` of MySQL table %s is NOT NULL with no default, and the script gives it no value"
                                .formatted(field.name(), name),
                        "declare and fill it, or give it a default",
                        table.definition().location()))
                .toList();
    }

    private static Optional<Problem> checkEngine(PlannedTable table, String name, String engine) {
        if (!engine.matches("(?i)MyISAM|MEMORY|CSV|ARCHIVE")) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                ErrorCode.TABLE_MISMATCH,
                "%s is a %s table, which has no transactions".formatted(name, engine),
                "run ALTER TABLE %s ENGINE = InnoDB".formatted(Queries.quote(name)),
                table.definition().location()));
    }
}
