package dev.tailrace.engine;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.script.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.DescribeTableOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.ddl.AlterOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.planner.delegation.StreamPlanner;

/** Applies a script's statements in order: definitions at once, inserts kept for the one job. */
final class Statements {
    /** An insert, already bound to the tables as they were defined where it stands. */
    record Insert(Sql sql, String sink, RelNode tree) {}

    private final TableEnvironmentImpl tables;
    private final Sinks sinks = new Sinks();
    private final List<Insert> inserts = new ArrayList<>();
    private final Map<ObjectIdentifier, Sql> definitions = new HashMap<>();

    Statements(TableEnvironmentImpl tables) {
        this.tables = tables;
    }

    List<Insert> inserts() {
        return inserts;
    }

    Sql definitionOf(ObjectIdentifier table) {
        return definitions.getOrDefault(table, inserts.get(0).sql());
    }

    void apply(Sql sql) {
        try {
            apply(sql, tables.getParser().parse(sql.text()).get(0));
        } catch (RuntimeException | StackOverflowError e) {
            throw explain(e, sql);
        }
    }

    private void apply(Sql sql, Operation operation) {
        if (operation instanceof SinkModifyOperation insert && !insert.isUpdate() && !insert.isDelete()) {
            add(sql, Sinks.lettingNullsThrough(insert));
        } else if (operation instanceof QueryOperation query) {
            SinkModifyOperation view = sinks.view(sql, query);
            definitions.put(view.getContextResolvedTable().getIdentifier(), sql);
            add(sql, view);
        } else if (operation instanceof CreateTableOperation create) {
            definitions.put(create.getTableIdentifier(), sql);
            tables.executeInternal(operation);
        } else if (isDefinition(operation)) {
            tables.executeInternal(operation);
        } else if (!onlyPrints(operation)) {
            throw refusal(
                    sql,
                    "this kind of statement cannot be part of a streaming job",
                    "keep to CREATE, ALTER, DROP, USE, SET, INSERT INTO and SELECT");
        }
    }

    private void add(Sql sql, SinkModifyOperation insert) {
        String sink = insert.getContextResolvedTable().getIdentifier().asSummaryString();
        inserts.add(new Insert(sql, sink, ((StreamPlanner) tables.getPlanner()).translateToRel(insert)));
    }

    private static boolean isDefinition(Operation operation) {
        return operation instanceof CreateOperation
                || operation instanceof AlterOperation
                || operation instanceof DropOperation
                || operation instanceof UseOperation;
    }

    private static boolean onlyPrints(Operation operation) {
        return operation instanceof ShowOperation
                || operation instanceof DescribeTableOperation
                || operation instanceof ExplainOperation;
    }

    /** Explains a failure of the whole job's planning, at the insert whose sink it names. */
    ProblemException explain(RuntimeException failure) {
        String message = Causes.rootMessage(failure);
        Insert culprit = inserts.stream()
                .filter(insert -> message.contains("'" + insert.sink() + "'"))
                .findFirst()
                .orElse(inserts.get(0));
        return explain(failure, culprit.sql());
    }

    private ProblemException explain(Throwable failure, Sql sql) {
        return Causes.find(failure, ProblemException.class)
                .orElseGet(() -> Causes.find(failure, Connectors.TableRefused.class)
                        .map(refused -> SqlErrors.inDefinition(refused, definitions.getOrDefault(refused.table(), sql)))
                        .orElseGet(() -> SqlErrors.inStatement(failure, sql, knownNames(sql)))
                        .toException());
    }

    /** The tables and views that exist, and the columns of those that the statement mentions. */
    private List<String> knownNames(Sql sql) {
        List<String> names = new ArrayList<>();
        for (String table : tables.listTables()) {
            names.add(table);
            if (sql.names().contains(table)) {
                tables.getCatalogManager()
                        .getTable(ObjectIdentifier.of(tables.getCurrentCatalog(), tables.getCurrentDatabase(), table))
                        .ifPresent(
                                found -> names.addAll(found.getResolvedSchema().getColumnNames()));
            }
        }
        return names;
    }

    private static ProblemException refusal(Sql sql, String message, String fix) {
        return new Problem(ErrorCode.SCRIPT_INVALID, message, fix, sql.location()).toException();
    }
}
