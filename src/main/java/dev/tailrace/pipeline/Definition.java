package dev.tailrace.pipeline;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.mysql.MySqlServer;
import dev.tailrace.connector.mysql.MySqlTableSource;
import dev.tailrace.connector.mysql.TableDefinition;
import dev.tailrace.connector.mysql.TableName;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.engine.Planner;
import dev.tailrace.engine.StatePaths;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import dev.tailrace.script.Script;
import dev.tailrace.script.ScriptFile;
import dev.tailrace.script.ScriptReader;
import dev.tailrace.script.TableModeScript;
import dev.tailrace.settings.Environment;
import dev.tailrace.settings.OptionNames;
import dev.tailrace.settings.Settings;
import dev.tailrace.settings.SettingsReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What a pipeline is to run: a user's script, or the one that table mode generates. */
public final class Definition {
    private final Settings settings;
    private final Secrets secrets;
    private final Supplier<Plan> plan;

    private Definition(Settings settings, Secrets secrets, Supplier<Plan> plan) {
        this.settings = settings;
        this.secrets = secrets;
        this.plan = plan;
    }

    /** Reads the settings and plans the script, so that whatever is wrong with either shows before anything starts. */
    public static Definition load(Environment environment, Optional<Path> scriptFile) {
        Secrets secrets = new Secrets();
        try {
            Settings settings = SettingsReader.read(environment, scriptFile, secrets);
            Planner planner = new Planner(settings);
            if (scriptFile.isEmpty()) {
                return new Definition(
                        settings,
                        secrets,
                        () -> planner.plan(discover(settings.table().orElseThrow())));
            }
            Plan plan = planner.plan(ScriptReader.read(ScriptFile.read(scriptFile.get()), environment, secrets));
            return new Definition(settings, secrets, () -> plan);
        } catch (ProblemException e) {
            throw secrets.mask(e);
        }
    }

    private static Script discover(Settings.Table table) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", MySqlTableSource.CONNECTOR);
        options.put("database-name", table.database());
        options.put("table-name", table.table());
        table.sourceOptions().forEach((key, value) -> options.put(OptionNames.resolve(key, List.of()), value));
        try (Connection connection = MySqlServer.of(options).connect()) {
            TableName name = new TableName(table.database(), table.table()).resolve(connection);
            TableDefinition definition = TableDefinition.read(connection, name.quoted());
            if (definition.primaryKey().isEmpty()) {
                throw new Problem(
                                ErrorCode.TABLE_MISMATCH,
                                name + " has no primary key",
                                "run ALTER TABLE %s ADD PRIMARY KEY (...)".formatted(name.quoted()))
                        .toException();
            }
            return TableModeScript.generate(table, definition.flinkTypes(), definition.primaryKey(), options);
        } catch (SQLException e) {
            throw MySqlErrors.explain(e).toException();
        }
    }

    public Settings settings() {
        return settings;
    }

    public Plan plan() {
        return plan.get();
    }

    public List<String> sinkNames() {
        return settings.table()
                .map(table -> List.of(table.topic()))
                .orElseGet(() -> plan().sinks().stream().map(PlannedTable::name).toList());
    }

    public List<String> topicsRead() {
        return settings.table().isPresent()
                ? List.of()
                : plan().sources().stream()
                        .filter(table -> KafkaOptions.isKafka(table.options()))
                        .map(PlannedTable::topicLabel)
                        .toList();
    }

    /** Also a paused service says at once when its script no longer fits. */
    public void checkSavedState() {
        if (settings.table().isEmpty()) {
            StartingPoint.find(new StatePaths(settings.stateDirectory()), plan());
        }
    }

    Secrets secrets() {
        return secrets;
    }

    /** Everything that stands in the way of a start. Changes nothing. */
    public List<Problem> check() {
        List<Problem> problems = new ArrayList<>();
        try {
            Plan planned = plan();
            problems.addAll(Preflight.check(planned));
            StartingPoint.find(new StatePaths(settings.stateDirectory()), planned);
        } catch (ProblemException e) {
            problems.addAll(e.problems());
        }
        return problems.stream().map(secrets::mask).toList();
    }
}
