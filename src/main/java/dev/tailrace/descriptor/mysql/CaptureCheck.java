package dev.tailrace.descriptor.mysql;

import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.connector.mysql.value.Labels;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Whether a MySQL table can be captured as the script declares it. */
final class CaptureCheck {
    private static final Set<ErrorCode> ABOUT_THE_TABLE = Set.of(ErrorCode.TABLE_NOT_FOUND, ErrorCode.TABLE_MISMATCH);

    private CaptureCheck() {}

    static List<Problem> run(PlannedTable table) {
        List<Problem> problems = new ArrayList<>();
        MySqlServer server = MySqlServer.of(table.options());
        CaptureOptions options = new CaptureOptions(table.options());
        try (Session session = new Session(server)) {
            ServerCheck.checkProduct(server);
            problems.addAll(ServerCheck.run(session, options.table().database()));
            TableName name = options.table().resolve(session);
            TableDefinition definition = TableDefinition.read(session, name);
            checkEngine(session, name).ifPresent(problems::add);
            if (options.messages().isEmpty()) {
                problems.addAll(Columns.missing(table, name.toString(), definition));
                problems.addAll(
                        checkTypes(table, definition, new Conversions(ZoneOffset.UTC, new Labels(session, name)::of)));
                checkKey(table, name, definition).ifPresent(problems::add);
            }
            definition.schema(name);
        } catch (ProblemException e) {
            e.problems()
                    .forEach(problem -> problems.add(
                            ABOUT_THE_TABLE.contains(problem.code())
                                            && options.messages().isEmpty()
                                    ? problem.at(table.definition().locateName("table-name"))
                                    : problem));
        }
        return problems;
    }

    private static Optional<Problem> checkEngine(Session session, TableName name) {
        return Optional.of(session.value(
                        "SELECT ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        name.database(),
                        name.table()))
                .filter(engine -> !engine.equalsIgnoreCase("InnoDB"))
                .map(engine -> new Problem(
                        ErrorCode.TABLE_MISMATCH,
                        "%s is a %s table, which cannot be read consistently without a lock".formatted(name, engine),
                        "run ALTER TABLE %s ENGINE = InnoDB".formatted(name.quoted())));
    }

    private static List<Problem> checkTypes(PlannedTable table, TableDefinition definition, Conversions conversions) {
        List<Problem> problems = new ArrayList<>();
        for (String column : table.columns()) {
            try {
                definition
                        .field(column)
                        .ifPresent(field -> conversions.of(field.column(), Columns.typeOf(table, column)));
            } catch (ProblemException e) {
                problems.add(e.gravest().at(table.definition().locateName(column)));
            }
        }
        return problems;
    }

    /** Flink trusts a declared key, and would merge rows that share it. */
    private static Optional<Problem> checkKey(PlannedTable table, TableName name, TableDefinition definition) {
        Collection<List<String>> keys = definition.identifyingKeys().values();
        if (table.key().isEmpty()
                || keys.isEmpty()
                || keys.stream()
                        .anyMatch(key ->
                                key.stream().allMatch(column -> Columns.containsIgnoringCase(table.key(), column)))) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                ErrorCode.TABLE_MISMATCH,
                "the declared key (%s) is not unique in %s".formatted(String.join(", ", table.key()), name),
                "declare PRIMARY KEY (%s) NOT ENFORCED"
                        .formatted(String.join(", ", keys.iterator().next())),
                table.definition().location()));
    }
}
