package dev.tailrace.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.table.PlanContext;
import dev.tailrace.connector.table.RunOptionsSlot;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.script.Script;
import dev.tailrace.script.Sql;
import dev.tailrace.settings.Jars;
import dev.tailrace.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.planner.delegation.StreamPlanner;

/** Turns a script into the plan of one streaming job, with Flink's own parser and optimizer. */
public final class Planner {
    private final Settings settings;

    public Planner(Settings settings) {
        this.settings = settings;
    }

    /** With our operators, unless the saved state is that of Flink's. */
    public Plan plan(Script script) {
        PlanningLimits.checkSize(script);
        Jars.addToClassPath(jarsOf(script));
        return PlanningLimits.inTime(script, () -> withFittingOperators(script));
    }

    private Plan withFittingOperators(Script script) {
        Configuration options = FlinkOptions.of(settings, script, RuntimeExecutionMode.STREAMING);
        Optional<SavedState> saved = savedState(options);
        Plan own;
        try {
            own = plan(script, options, Operators.OWN);
        } catch (ProblemException refusal) {
            return saved.flatMap(state -> withFlinksOperators(script, options, state))
                    .orElseThrow(() -> refusal);
        }
        return saved.filter(state -> !own.identity().fits(state))
                .flatMap(state -> withFlinksOperators(script, options, state))
                .orElse(own);
    }

    private List<Path> jarsOf(Script script) {
        return Stream.concat(settings.jars().stream(), script.jars().stream())
                .distinct()
                .toList();
    }

    private Optional<Plan> withFlinksOperators(Script script, Configuration options, SavedState state) {
        return Optional.of(plan(script, options, Operators.FLINK))
                .filter(plan -> plan.identity().fits(state));
    }

    /** What is wrong with it is reported at the start, once the state directory is locked. */
    private Optional<SavedState> savedState(Configuration options) {
        try {
            return SavedState.newest(StatePaths.of(settings))
                    .or(() -> options.getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                            .map(SavedState::at));
        } catch (ProblemException e) {
            return Optional.empty();
        }
    }

    private Plan plan(Script script, Configuration written, Operators operators) {
        Configuration options = new Configuration(written);
        operators.applyTo(options);
        Statements statements = new Statements(settings, options);
        List<Insert> inserts = insertsOf(script, statements);
        if (inserts.isEmpty()) {
            throw script.problemAtEnd(
                            "the script has no INSERT and no SELECT, so there is nothing to run",
                            "add INSERT INTO sink SELECT ... FROM source;")
                    .toException();
        }
        try {
            List<Problem> traps = inserts.stream()
                    .flatMap(insert -> SqlTraps.in(insert).stream())
                    .toList();
            OptimizedJob job = new OptimizedJob(statements, inserts, settings, operators);
            RunOptionsSlot run = new RunOptionsSlot();
            PlanContext.Job context = job.context(run);
            Optional<CopiedTable> copiedTable = job.bind(context);
            OptimizedJob.Translation translation = job.translate(context);
            return new Plan(
                    translation.identity(),
                    revision(script, options),
                    job.tables(),
                    job.lookups(),
                    copiedTable,
                    traps,
                    jarsOf(script),
                    options,
                    statements.graphOf(translation.outputs()),
                    run);
        } catch (RuntimeException e) {
            String message = Causes.rootMessage(e);
            Insert culprit = inserts.stream()
                    .filter(insert -> message.contains(insert.sink() + "'"))
                    .findFirst()
                    .orElse(inserts.get(0));
            throw statements.explain(e, culprit.sql());
        }
    }

    private int revision(Script script, Configuration options) {
        List<?> parts = List.of(
                String.valueOf(Planner.class.getPackage().getImplementationVersion()),
                script.statements().stream().map(Sql::text).toList(),
                new TreeMap<>(options.toMap()),
                settings.kafkaProperties(),
                settings.lake(),
                Lists.transform(
                        jarsOf(script),
                        jar -> List.of(jar.toString(), jar.toFile().lastModified())),
                CaptureReport.VERSION);
        return Hashing.sha256().hashString(parts.toString(), UTF_8).asInt();
    }

    private static List<Insert> insertsOf(Script script, Statements statements) {
        StreamPlanner planner = (StreamPlanner) statements.tables().getPlanner();
        Sinks sinks = new Sinks();
        List<Insert> inserts = new ArrayList<>();
        for (Sql sql : script.statements()) {
            Consumer<SinkModifyOperation> add = insert -> inserts.add(new Insert(
                    sql,
                    insert.getContextResolvedTable().getIdentifier().getObjectName(),
                    planner.translateToRel(insert)));
            statements.apply(sql, operation -> {
                if (operation instanceof SinkModifyOperation insert) {
                    add.accept(statements.asPlanned(insert));
                } else if (operation instanceof QueryOperation query) {
                    add.accept(sinks.view(sql, query));
                }
            });
        }
        return inserts;
    }
}
