package dev.tailrace.engine;

import dev.tailrace.connector.Directives;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Script;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Settings;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.delegation.StreamPlanner;

/** Turns a script into a plan, with Flink's own parser and optimizer. */
public final class Planner {
    private final Settings settings;

    public Planner(Settings settings) {
        this.settings = settings;
    }

    public Plan plan(Script script, Directives directives) {
        Configuration options = FlinkOptions.of(settings, script);
        StreamExecutionEnvironment execution = new StreamExecutionEnvironment(options);
        TableEnvironmentImpl tables = (TableEnvironmentImpl) StreamTableEnvironment.create(
                execution,
                EnvironmentSettings.newInstance().withConfiguration(options).build());
        tables.loadModule("tailrace", new Connectors(settings.kafkaProperties()));

        Statements statements = new Statements(tables);
        for (Script.Step step : script.steps()) {
            if (step instanceof Sql sql) {
                statements.apply(sql);
            }
        }
        if (statements.inserts().isEmpty()) {
            throw script.problemAtEnd(
                            "the script has no INSERT and no SELECT, so there is nothing to run",
                            "add INSERT INTO sink SELECT ... FROM source;")
                    .toException();
        }
        try {
            List<Problem> traps = statements.inserts().stream()
                    .flatMap(insert -> SqlTraps.in(insert).stream())
                    .toList();
            OptimizedJob job = new OptimizedJob((StreamPlanner) tables.getPlanner(), statements, settings, directives);
            StreamGraph graph = execution.generateStreamGraph(job.translate());
            return new Plan(job.fingerprint(), job.sources(), job.sinks(), job.copiedTable(), traps, options, graph);
        } catch (RuntimeException e) {
            throw statements.explain(e);
        }
    }
}
