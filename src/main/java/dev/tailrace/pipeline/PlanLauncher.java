package dev.tailrace.pipeline;

import com.google.common.base.Suppliers;
import dev.tailrace.checkpoint.OperatorRenames;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StorageOwner;
import dev.tailrace.connector.owner.Claims;
import dev.tailrace.connector.owner.Holder;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.engine.Engine;
import dev.tailrace.engine.Job;
import dev.tailrace.plan.CopiedTable;
import dev.tailrace.plan.Plan;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the servers, creates what is missing, claims the outputs, and submits the plan. */
final class PlanLauncher implements Launcher {
    private static final Logger LOG = LoggerFactory.getLogger(PlanLauncher.class);

    private final Definition definition;
    private final Engine engine;
    private final StateDirectory directory;
    private final Supplier<Instance> instance;
    private boolean warned;

    PlanLauncher(Definition definition, Engine engine, StateDirectory directory) {
        this.definition = definition;
        this.engine = engine;
        this.directory = directory;
        this.instance = Suppliers.memoize(() -> new Instance(definition, StorageOwner.idOf(directory.paths())));
    }

    @Override
    public Launch launch() {
        Plan plan = definition.plan();
        return engine.rejoin(plan, runOptions(null))
                .map(job -> launchOf(job, Optional.empty(), plan))
                .orElseGet(() -> start(plan));
    }

    @Override
    public void stopUnwatched() {
        engine.stopUnwatched();
    }

    @Override
    public void doubleCheckpointTimeout() {
        definition.plan().doubleCheckpointTimeout();
    }

    private static Launch launchOf(Job job, Optional<SavedState> from, Plan plan) {
        return new Launch(job, from, plan.identity().fingerprint(), plan.capturesTable(), plan.checkpointInterval());
    }

    private Launch start(Plan plan) {
        Optional<SavedState> start = StartingPoint.find(directory.paths(), plan);
        engine.prepare();
        start.ifPresent(state -> state.checkFiles(directory.paths()));
        Holder holder = prepareOutputs(plan, start.isPresent());
        if (start.isPresent() && StartingPoint.changesColumns(plan, start.get())) {
            checkComparable();
            LOG.info("The script gives its topic other columns, so every row is published again");
            directory.update(StoredStatus::withNewRepair);
        }
        Optional<SavedState> from =
                start.map(state -> OperatorRenames.apply(state, plan.identity().renamesFor(state), directory.paths()));
        Job job = engine.start(plan, from, runOptions(holder));
        if (!warned) {
            warned = true;
            Preflight.warnings(plan, start.isEmpty())
                    .forEach(warning ->
                            LOG.warn("{}", definition.secrets().mask(warning).report()));
        }
        return launchOf(job, from, plan);
    }

    /** Checks the servers, creates what is missing, and claims the outputs for the holder that it returns. */
    private Holder prepareOutputs(Plan plan, boolean hasState) {
        List<Problem> problems = new ArrayList<>(Preflight.check(plan));
        // Two services may each wait for the other's topic, so ours are made while we still wait.
        if (!problems.stream().allMatch(problem -> problem.code() == ErrorCode.TOPIC_MISSING)) {
            throw new ProblemException(problems);
        }
        Holder holder = instance.get().holder();
        try (Claims claims = instance.get().claims(holder, hasState)) {
            ProblemException.throwIfAny(claims.refusals());
            problems.addAll(Preflight.createMissing(plan.tables()));
            ProblemException.throwIfAny(problems);
            if (!hasState) {
                // Inputs are left to their readers, which also know the topics that a pattern stands for.
                problems.addAll(
                        Preflight.checkFirstStart(Tables.written(plan.tables().sinks())));
                problems.addAll(FilledTopic.refusals(definition, claims, definition.workDirectory()));
                ProblemException.throwIfAny(problems);
            }
            claims.take();
            if (!hasState && FilledTopic.needsRepair(plan, claims)) {
                LOG.info(
                        "There is no state, and the topic has messages, so only what differs from the table is published");
                directory.update(StoredStatus::withNewRepair);
            }
        }
        return holder;
    }

    private RunOptions runOptions(@Nullable Holder holder) {
        StoredStatus stored = directory.stored();
        return new RunOptions(stored.repairId(), stored.committedCheckpoint(), stored.rowsPerSecond(), holder);
    }

    @Override
    public boolean runsOnCluster() {
        return definition.settings().cluster().isPresent();
    }

    @Override
    public boolean canRepair() {
        return definition.plan().copiedTable().isPresent();
    }

    @Override
    public void checkComparable() {
        ProblemException.throwIfAny(
                whyNotComparable().stream().map(definition.secrets()::mask).toList());
    }

    private Optional<Problem> whyNotComparable() {
        Optional<CopiedTable> copied = definition.plan().copiedTable();
        if (copied.isEmpty()) {
            return Optional.of(
                    new Problem(
                            ErrorCode.NOT_COMPARABLE,
                            definition.plan().capturesTable()
                                    ? "no topic gets the captured table's rows as they are: every declared column, unfiltered, under a JSON key"
                                    : "this pipeline captures no table",
                            "publish the table with INSERT INTO topic SELECT * FROM table, and transform it where the topic is read"));
        }
        return copied.get().topic().whyNotComparable();
    }

    @Override
    public boolean repairsUnasked() {
        return definition.plan().copiedTable().filter(CopiedTable::fromSnapshot).isPresent()
                && whyNotComparable().isEmpty();
    }
}
