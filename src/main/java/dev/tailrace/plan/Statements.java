package dev.tailrace.plan;

import com.google.common.collect.Sets;
import dev.tailrace.connector.hive.Listings;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.lake.HiveDescriptor;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.DescribeTableOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.ddl.AlterOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.materializedtable.MaterializedTableOperation;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.util.function.ThrowingConsumer;

/** Parses a script's statements in order, applies the definitions, and explains what goes wrong. */
final class Statements {

    private final boolean batch;
    private final StreamExecutionEnvironment execution;
    private final TableEnvironmentImpl tables;
    private final MetastoreCatalog catalog;
    private final Connectors connectors;
    private final Map<ObjectIdentifier, Sql> definitions = new HashMap<>();
    private final Map<String, Problem> oldOptions = new HashMap<>();
    private Set<String> configured = Set.of();

    Statements(Settings settings, Configuration options) {

        this.batch = options.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        this.execution = new StreamExecutionEnvironment(options);
        this.tables = (TableEnvironmentImpl) StreamTableEnvironment.create(
                execution,
                EnvironmentSettings.newInstance().withConfiguration(options).build());
        this.catalog = new MetastoreCatalog(settings.lake().metastore());
        this.connectors = new Connectors(settings);
        tables.loadModule("tailrace", connectors);
        tables.useCatalog(null);
        tables.getCatalogManager().unregisterCatalog(catalog.getName(), false);
        tables.getCatalogManager().registerCatalog(catalog.getName(), catalog);
        tables.useCatalog(catalog.getName());
    }

    TableEnvironmentImpl tables() {
        return tables;
    }

    /** For the statements from here on. */
    void configure(Configuration options) {
        Configuration current = tables.getConfig().getConfiguration();
        Sets.difference(configured, options.keySet()).forEach(current::removeKey);
        current.addAll(options);
        configured = options.keySet();
    }

    Listings listings() {
        return connectors.listings();
    }

    StreamGraph graphOf(List<Transformation<?>> outputs) {
        return execution.generateStreamGraph(outputs);
    }

    /** A table as the job sees it. One that the script does not define is blamed on the statement that uses it. */
    PlannedTable describe(ContextResolvedTable table, Map<String, String> hinted, Sql user) {
        ResolvedCatalogTable resolved = table.getResolvedTable();
        return new PlannedTable(
                table.getIdentifier(),
                connectors.descriptorOf(resolved.getOptions()),
                resolved.copy(connectors.effectiveOptions(
                        table.getIdentifier(), FlinkHints.mergeTableOptions(hinted, resolved.getOptions()))),
                false,
                false,
                definitions.getOrDefault(table.getIdentifier(), user));
    }

    /** The insert, with its table as the planner must see it. */
    SinkModifyOperation asPlanned(SinkModifyOperation insert) {
        ContextResolvedTable table = insert.getContextResolvedTable();
        return new SinkModifyOperation(
                connectors.descriptorOf(table.getResolvedTable().getOptions()).asSink(table),
                insert.getChild(),
                insert.getStaticPartitions(),
                insert.getTargetColumns(),
                insert.isOverwrite(),
                insert.getDynamicOptions());
    }

    /** Hands on each operation, a definition after it is applied. */
    void apply(Sql sql, ThrowingConsumer<Operation, IOException> next) {
        try {
            Operation operation = parse(sql);
            catalog.setAsksMetastore(
                    operation instanceof CreateTableOperation create
                            ? batch && create.isIgnoreIfExists() && HiveDescriptor.describes(create.getCatalogTable())
                            : operation instanceof UseOperation);
            if (operation instanceof CreateTableOperation create) {
                definitions.put(create.getTableIdentifier(), sql);
                OldOptions.in(create.getCatalogTable().getOptions(), sql)
                        .ifPresent(problem ->
                                oldOptions.put(create.getTableIdentifier().getObjectName(), problem));
            }
            if (batch && operation instanceof DropTableOperation drop && !drop.isTemporary()) {
                drop(drop);
            } else if (operation instanceof CreateTableASOperation
                    || operation instanceof ReplaceTableAsOperation
                    || operation instanceof MaterializedTableOperation) {
                throw ErrorCode.SCRIPT_INVALID.failure(
                        "a table cannot be made from a query",
                        "write CREATE TABLE, and then INSERT INTO with the query");
            } else if (isDefinition(operation)) {
                tables.executeInternal(operation);
            } else if (!isRunnable(operation)) {
                throw new Problem(
                                ErrorCode.SCRIPT_INVALID,
                                "this kind of statement cannot be run",
                                "keep to CREATE, ALTER, DROP, USE, SET, INSERT and SELECT",
                                sql.location())
                        .toException();
            }
            next.accept(operation);
        } catch (IOException e) {
            throw explain(Locations.failure("a table", e), sql);
        } catch (Exception | StackOverflowError e) {
            // Flink's parser throws checked exceptions that it does not declare.
            throw explain(e, sql);
        }
    }

    static boolean onlyPrints(Operation operation) {
        return operation instanceof ShowOperation
                || operation instanceof DescribeTableOperation
                || operation instanceof ExplainOperation;
    }

    ProblemException explain(Throwable failure, Sql sql) {
        List<Problem> outdated = sql.names().stream()
                .distinct()
                .map(oldOptions::get)
                .filter(Objects::nonNull)
                .toList();
        if (!outdated.isEmpty()) {
            return new ProblemException(outdated);
        }
        return Causes.find(failure, ProblemException.class)
                .map(known -> new ProblemException(known.problems().stream()
                        .map(problem -> problem.location() == null ? problem.at(sql.location()) : problem)
                        .toList()))
                .orElseGet(() -> Causes.find(failure, Connectors.TableRefused.class)
                        .map(refused -> SqlErrors.inDefinition(refused, definitions.getOrDefault(refused.table(), sql)))
                        .orElseGet(() -> SqlErrors.inStatement(failure, sql, knownNames(sql)))
                        .toException());
    }

    /** A service must start while the metastore is away, so it is asked only when the script's own tables do not do. */
    private Operation parse(Sql sql) {
        catalog.setAsksMetastore(false);
        try {
            return tables.getParser().parse(sql.text()).get(0);
        } catch (ValidationException | TableException perhapsUnknown) {
            catalog.setAsksMetastore(true);
            return tables.getParser().parse(sql.text()).get(0);
        }
    }

    /** A table of another kind may share its name with one in the metastore. */
    private void drop(DropTableOperation drop) {
        catalog.setAsksMetastore(true);
        boolean inMetastore = tables.getCatalogManager()
                .getTable(drop.getTableIdentifier())
                .filter(table -> HiveDescriptor.describes(table.getTable()))
                .isPresent();
        tables.executeInternal(drop);
        if (inMetastore) {
            catalog.forget(drop.getTableIdentifier());
        }
    }

    private static boolean isDefinition(Operation operation) {
        return operation instanceof CreateOperation
                || operation instanceof AlterOperation
                || operation instanceof DropOperation
                || operation instanceof UseOperation;
    }

    private static boolean isRunnable(Operation operation) {
        return (operation instanceof SinkModifyOperation insert && !insert.isUpdate() && !insert.isDelete())
                || operation instanceof QueryOperation
                || onlyPrints(operation);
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
}
