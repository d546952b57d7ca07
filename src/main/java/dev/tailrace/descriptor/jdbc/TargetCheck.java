package dev.tailrace.descriptor.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.jdbc.AppendLog;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.jdbc.Rounding;
import dev.tailrace.connector.jdbc.TableRegister;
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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/** Whether a MySQL table can take what the job writes to it. One that is missing will be created. */
final class TargetCheck {
    private static final int KEY_CHARACTERS = 255;

    private TargetCheck() {}

    static List<Problem> run(PlannedTable table) {
        String name = table.option("table-name");
        try (TargetDatabase database = new TargetDatabase(table)) {
            if (table.key().isEmpty() && !database.allowsRegister() && !database.has(AppendLog.TABLE)) {
                return List.of(needsRegister(table, database, "has no key, so its progress"));
            }
            Optional<String> engine = database.engine(name);
            if (engine.isEmpty()) {
                return List.of();
            }
            TableDefinition definition = database.definition(name);
            List<Problem> problems = new ArrayList<>(Columns.missing(table, name, definition));
            if (problems.isEmpty()) {
                checkKey(table, name, definition).ifPresent(problems::add);
                problems.addAll(checkUndeclared(table, name, definition));
                narrowColumns(table, name, definition)
                        .filter(problem -> problem.code() != ErrorCode.WARNING)
                        .forEach(problems::add);
            }
            checkEngine(table, name, engine.get()).ifPresent(problems::add);
            return problems;
        } catch (SQLException e) {
            return List.of(table.blamedFor(MySqlErrors.explain(e)));
        }
    }

    /** With no register, nothing says whether the rows are another instance's, which this one would take back. */
    static List<Problem> firstStart(PlannedTable table) {
        String name = table.option("table-name");
        try (TargetDatabase database = new TargetDatabase(table)) {
            return table.key().isEmpty()
                            || database.allowsRegister()
                            || !database.has(name)
                            || !database.hasRowsIn(name)
                    ? List.of()
                    : List.of(needsRegister(table, database, "has rows and the pipeline has no state, so its owner"));
        } catch (SQLException e) {
            return List.of(table.blamedFor(MySqlErrors.explain(e)));
        }
    }

    static void warn(PlannedTable table, boolean firstStart, Consumer<Problem> warnings) {
        String name = table.option("table-name");
        try (TargetDatabase database = new TargetDatabase(table)) {
            if (!database.allowsRegister()) {
                warnings.accept(Problem.warning(
                        "this account may not create or write %s, so %s names no owner, and a second instance is kept out only while the first is connected"
                                .formatted(TableRegister.TABLE, name),
                        "run " + database.registerSetUp()));
            }
            narrowColumns(table, name, database.definition(name))
                    .filter(problem -> problem.code() == ErrorCode.WARNING)
                    .forEach(warnings);
            if (firstStart && !table.key().isEmpty() && database.hasRowsIn(name)) {
                warnings.accept(Problem.warning(
                        "%s has rows and the pipeline has no state, so those that the query does not give will stay"
                                .formatted(Queries.quote(name)),
                        "run TRUNCATE %s first, unless others write it too".formatted(Queries.quote(name))));
            }
        } catch (SQLException missingOrReported) {
            // Nothing to add.
        }
    }

    private static Problem needsRegister(PlannedTable table, TargetDatabase database, String reason)
            throws SQLException {
        return table.blamedFor(new Problem(
                ErrorCode.MYSQL_ACCESS_DENIED,
                "%s %s must be noted in %s, which this account may not create or write"
                        .formatted(table.option("table-name"), reason, TableRegister.TABLE),
                "run " + database.registerSetUp()));
    }

    /** Many scripts declare more than they ever write, so most of these are warnings, and the sink looks at each value. */
    private static Stream<Problem> narrowColumns(PlannedTable table, String name, TableDefinition definition) {
        return table.columns().stream()
                .flatMap(column ->
                        definition.field(column).flatMap(field -> narrowColumn(table, name, column, field)).stream());
    }

    private static Optional<Problem> narrowColumn(
            PlannedTable table, String name, String column, TableDefinition.Field field) {
        LogicalType declared = Columns.typeOf(table, column);
        Rounding rounding = new Rounding(field.type());
        if (!rounding.isNarrowerThan(declared)) {
            return Optional.empty();
        }
        boolean rejects = table.key().contains(column) || rounding.isText();
        boolean refused = !rejects && rounding.fit(declared) == Rounding.Fit.TOO_COARSE;
        String wider = rounding.isText()
                ? "var" + field.type()
                : TargetTables.mysqlType(declared, table.key().contains(column) ? KEY_CHARACTERS : 0);
        return Optional.of(new Problem(
                refused ? ErrorCode.TABLE_MISMATCH : ErrorCode.WARNING,
                "column `%s` of MySQL table %s is %s, which would %s the %s that the script declares%s"
                        .formatted(
                                column,
                                name,
                                field.type(),
                                rounding.isText() ? "trim spaces from" : "round",
                                declared.copy(true).asSummaryString(),
                                refused
                                        ? ""
                                        : rejects ? "; such a row is rejected" : "; such a value stops the pipeline"),
                "run ALTER TABLE %s MODIFY %s %s%s, or declare the type that it has and CAST to that"
                        .formatted(
                                Queries.quote(name),
                                Queries.quote(field.name()),
                                wider,
                                field.nullable() ? "" : " NOT NULL"),
                table.definition().locateName(column)));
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
