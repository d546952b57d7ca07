package dev.tailrace.pipeline;

import dev.tailrace.connector.Directives;
import dev.tailrace.connector.SecretNames;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.engine.ClusterNote;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.engine.Planner;
import dev.tailrace.engine.SavedState;
import dev.tailrace.engine.StatePaths;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a pipeline is to run: a user's script, or the one that table mode generates. */
public final class Definition {
    private final Secrets secrets;
    private final Source withSecretValues;

    /** Only for a cluster, which is sent no secrets. */
    private final Optional<Source> withSecretNames;

    private Directives plannedFor = Directives.NONE;
    private volatile Plan plan;

    private record Source(Settings settings, Script script) {
        static Source read(Environment environment, Optional<Path> scriptFile, Secrets secrets) {
            Settings settings = SettingsReader.read(environment, scriptFile, secrets);
            return new Source(
                    settings,
                    scriptFile
                            .map(file -> ScriptReader.read(ScriptFile.read(file), environment, secrets))
                            .orElseGet(() -> tableMode(settings.table().orElseThrow())));
        }

        Plan plan(Directives directives) {
            return new Planner(settings).plan(script, directives);
        }
    }

    private Definition(Source withSecretValues, Optional<Source> withSecretNames, Secrets secrets) {
        this.secrets = secrets;
        this.withSecretValues = withSecretValues;
        this.withSecretNames = withSecretNames;
        this.plan = planAnew(plannedFor);
    }

    /** Reads the settings and plans the script, so that whatever is wrong with either shows before anything starts. */
    public static Definition load(Environment environment, Optional<Path> scriptFile) {
        Secrets secrets = new Secrets();
        try {
            Source withSecretValues = Source.read(environment, scriptFile, secrets);
            Optional<Source> withSecretNames = withSecretValues
                    .settings()
                    .cluster()
                    .map(cluster ->
                            Source.read(environment.withSecretsAs(SecretNames::reference), scriptFile, new Secrets()));
            return new Definition(withSecretValues, withSecretNames, secrets);
        } catch (ProblemException e) {
            throw secrets.mask(e);
        }
    }

    private Plan planAnew(Directives directives) {
        Plan planned = withSecretValues.plan(directives);
        return withSecretNames
                .map(source -> planned.forCluster(source.plan(directives)))
                .orElse(planned);
    }

    private static Script tableMode(Settings.Table table) {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", CaptureOptions.CONNECTOR);
        options.put("database-name", table.database());
        options.put("table-name", table.table());
        options.put(CaptureOptions.MESSAGES, table.format());
        table.sourceOptions()
                .forEach((key, value) -> options.put(OptionNames.resolve(key, CaptureOptions.keys()), value));
        return TableModeScript.generate(table, options);
    }

    public Settings settings() {
        return withSecretValues.settings();
    }

    public Plan plan() {
        return plan;
    }

    /** Only the supervisor's thread asks for this. */
    Plan plan(Directives directives) {
        if (!directives.equals(plannedFor)) {
            plan = planAnew(directives);
            plannedFor = directives;
        }
        return plan;
    }

    public Path workDirectory() {
        return paths().work();
    }

    public List<String> sinkNames() {
        return plan.sinks().stream().map(PlannedTable::name).toList();
    }

    /** The topics that unusable records and rows would go to, as far as the script names them. */
    public List<String> rejectedTopics() {
        return Stream.concat(
                        plan.sources().stream().flatMap(table -> KafkaOptions.topics(table.options()).stream()),
                        Stream.of(settings().name()))
                .map(RejectedRecords::topicFor)
                .toList();
    }

    List<String> viewNames() {
        return plan.sinks().stream()
                .filter(sink -> sink.connector().equals(ViewSink.CONNECTOR))
                .map(PlannedTable::name)
                .toList();
    }

    public List<String> topicsRead() {
        return plan.sources().stream()
                .filter(table -> KafkaOptions.isKafka(table.options()))
                .map(PlannedTable::topicLabel)
                .toList();
    }

    /** Also a paused service says at once when its script no longer fits. Returns the state that it does fit, if any. */
    public Optional<SavedState> checkSavedState() {
        boolean unwatched = ClusterNote.jobMayBeRunning(paths(), settings().cluster());
        // A job that has finished meanwhile leaves no checkpoint, and only its cluster knows.
        return unwatched && SavedState.newest(paths()).isEmpty() ? Optional.empty() : StartingPoint.find(paths(), plan);
    }

    public StatePaths paths() {
        return StatePaths.of(settings());
    }

    Secrets secrets() {
        return secrets;
    }
}
