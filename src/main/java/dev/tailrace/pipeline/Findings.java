package dev.tailrace.pipeline;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StorageOwner;
import dev.tailrace.connector.owner.Claims;
import dev.tailrace.engine.cluster.SessionCluster;
import dev.tailrace.plan.Plan;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What {@code check} prints.
 *
 * @param problems everything that stands in the way of a start
 * @param start where a start would go on from
 */
public record Findings(List<Problem> problems, List<Problem> warnings, Optional<String> start) {
    /** Changes nothing. */
    public static Findings of(Definition definition) {
        Plan plan = definition.plan();
        List<Problem> problems = new ArrayList<>(Preflight.check(plan));
        definition.settings().cluster().ifPresent(address -> problems.addAll(SessionCluster.check(address, plan)));
        List<Problem> warnings = new ArrayList<>();
        Optional<String> start = Optional.empty();
        boolean first = false;
        try {
            Optional<SavedState> state = definition.checkSavedState();
            first = state.isEmpty();
            boolean repairs = problems.stream().allMatch(problem -> problem.code() == ErrorCode.TOPIC_MISSING)
                    && checkOutputs(definition, state, problems, warnings);
            start = Optional.of(describe(state, repairs));
        } catch (ProblemException e) {
            problems.addAll(e.problems());
        }
        warnings.addAll(Preflight.warnings(plan, first));
        return new Findings(
                problems.stream().map(definition.secrets()::mask).toList(),
                warnings.stream().map(definition.secrets()::mask).toList(),
                start);
    }

    /** Returns whether a start would begin with a repair. */
    private static boolean checkOutputs(
            Definition definition, Optional<SavedState> state, List<Problem> problems, List<Problem> warnings) {
        Plan plan = definition.plan();
        boolean hasRun = state.isPresent()
                || StoredStatus.read(definition.paths().root())
                        .filter(StoredStatus::hasFinished)
                        .isPresent();
        Instance instance = new Instance(
                definition, StorageOwner.existingIdOf(definition.paths()).orElse(""));
        try (Claims claims = instance.claims(instance.holder(), hasRun)) {
            problems.addAll(claims.refusals());
            problems.addAll(claims.refusalsWithoutState());
            warnings.addAll(claims.warnings());
            if (!problems.isEmpty()) {
                return false;
            }
            if (hasRun) {
                boolean repairs = state.filter(saved -> StartingPoint.changesColumns(plan, saved))
                        .isPresent();
                plan.copiedTable()
                        .filter(copied -> repairs)
                        .flatMap(copied -> copied.topic().whyNotComparable())
                        .ifPresent(problems::add);
                return repairs;
            }
            problems.addAll(Preflight.checkFirstStart(plan.tables()));
            problems.addAll(FilledTopic.refusals(definition, claims, Path.of(System.getProperty("java.io.tmpdir"))));
            return problems.isEmpty() && FilledTopic.needsRepair(plan, claims);
        }
    }

    private static String describe(Optional<SavedState> state, boolean repairs) {
        if (state.isEmpty()) {
            return repairs
                    ? "there is no saved state, and the topic has messages, so it would start with a repair"
                    : "there is no saved state";
        }
        return repairs
                ? "the script gives its topic other columns, so it would go on from checkpoint %d with a repair"
                        .formatted(state.get().id())
                : "it fits the saved state, and would go on from checkpoint "
                        + state.get().id();
    }
}
