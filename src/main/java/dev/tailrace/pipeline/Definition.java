package dev.tailrace.pipeline;

import dev.tailrace.connector.Directives;
import dev.tailrace.connector.SecretNames;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.engine.ClusterNote;
import dev.tailrace.engine.CopiedTable;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.engine.Planner;
import dev.tailrace.engine.SavedState;
import dev.tailrace.engine.SessionCluster;
import dev.tailrace.engine.StatePaths;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.preflight.Warnings;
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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a pipeline is to run: a user's script, or the one that table mode generates. */
public final class Definition {
    private final Settings settings;
    private final Secrets secrets;
    private final Source own;

    /** For a cluster: the same, read with names in place of secrets. */
    private final Optional<Source> sent;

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

    private Definition(Source own, Optional<Source> sent, Secrets secrets) {
        this.settings = own.settings();
        this.secrets = secrets;
        this.own = own;
        this.sent = sent;
        this.plan = planAnew(plannedFor);
    }

    /** Reads the settings and plans the script, so that whatever is wrong with either shows before anything starts. */
    public static Definition load(Environment environment, Optional<Path> scriptFile) {
        Secrets secrets = new Secrets();
        try {
            Source own = Source.read(environment, scriptFile, secrets);
            Optional<Source> sent = own.settings()
                    .cluster()
                    .map(cluster ->
                            Source.read(environment.withSecretsAs(SecretNames::reference), scriptFile, new Secrets()));
            return new Definition(own, sent, secrets);
        } catch (ProblemException e) {
            throw secrets.mask(e);
        }
    }

    private Plan planAnew(Directives directives) {
        Plan planned = own.plan(directives);
        return sent.map(source -> planned.forCluster(source.plan(directives))).orElse(planned);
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
        return settings;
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
                        Stream.of(settings.name()))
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
        boolean unwatched = ClusterNote.isThere(paths(), settings.cluster());
        // A job that has finished meanwhile leaves no checkpoint, and only its cluster knows.
        return unwatched && SavedState.newest(paths()).isEmpty() ? Optional.empty() : StartingPoint.find(paths(), plan);
    }

    /** For a pipeline with no state: whether its topic has messages, which a plain snapshot would repeat. */
    boolean mustStartWithRepair() {
        Optional<CopiedTable> filled =
                plan.copiedTable().filter(copied -> copied.fromSnapshot() && TopicRows.hasMessages(copied.topic()));
        if (filled.isPresent() && !filled.get().onlyReader()) {
            throw ErrorCode.TOPIC_AHEAD.failure(
                    "there is no state, and the topic %s has messages: it needs only what differs, while the job's other outputs need every row"
                            .formatted(filled.get().topic().topic()),
                    "put the state directory back, or delete the topic, or let the other outputs read the topic instead of the table");
        }
        return filled.isPresent();
    }

    public StatePaths paths() {
        return StatePaths.of(settings);
    }

    Secrets secrets() {
        return secrets;
    }

    /**
     * What {@code check} prints.
     *
     * @param problems everything that stands in the way of a start
     * @param start where a start would go on from
     */
    public record Findings(List<Problem> problems, List<Problem> warnings, Optional<String> start) {}

    /** Changes nothing. */
    public Findings check() {
        List<Problem> problems = new ArrayList<>(Preflight.check(plan.sources(), plan.sinks()));
        settings.cluster().ifPresent(address -> problems.addAll(SessionCluster.check(address, plan)));
        Optional<String> start = Optional.empty();
        boolean first = false;
        try {
            Optional<SavedState> state = checkSavedState();
            first = state.isEmpty();
            start = Optional.of(
                    state.map(saved -> "it fits the saved state, and would go on from checkpoint " + saved.id())
                            .orElseGet(() -> problems.isEmpty() && mustStartWithRepair()
                                    ? "there is no saved state, and the topic has messages, so it would start with a repair"
                                    : "there is no saved state"));
        } catch (ProblemException e) {
            problems.addAll(e.problems());
        }
        return new Findings(
                problems.stream().map(secrets::mask).toList(),
                Warnings.of(plan, first).stream().map(secrets::mask).toList(),
                start);
    }
}
