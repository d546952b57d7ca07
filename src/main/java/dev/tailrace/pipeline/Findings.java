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
        List<Problem> problems = new ArrayList<>(Preflight.check(plan.tables()));
        definition.settings().cluster().ifPresent(address -> problems.addAll(SessionCluster.check(address, plan)));
        List<Problem> warnings = new ArrayList<>();
        Optional<String> start = Optional.empty();
        boolean first = false;
        try {
            Optional<SavedState> state = definition.checkSavedState();
            first = state.isEmpty();
            if (problems.stream().allMatch(problem -> problem.code() == ErrorCode.TOPIC_MISSING)) {
                Instance instance = new Instance(
                        definition, StorageOwner.existingIdOf(definition.paths()).orElse(""));
                try (Claims claims = instance.claims(instance.holder(), state.isPresent() || hasFinished(definition))) {
                    problems.addAll(claims.refusals());
                    problems.addAll(claims.refusalsWithoutState());
                    warnings.addAll(claims.warnings());
                }
            }
            start = Optional.of(
                    state.map(saved -> "it fits the saved state, and would go on from checkpoint " + saved.id())
                            .orElseGet(() -> problems.isEmpty() && StartingPoint.needsRepair(plan)
                                    ? "there is no saved state, and the topic has messages, so it would start with a repair"
                                    : "there is no saved state"));
        } catch (ProblemException e) {
            problems.addAll(e.problems());
        }
        warnings.addAll(Preflight.warnings(plan, first));
        return new Findings(
                problems.stream().map(definition.secrets()::mask).toList(),
                warnings.stream().map(definition.secrets()::mask).toList(),
                start);
    }

    private static boolean hasFinished(Definition definition) {
        return StoredStatus.read(definition.paths().root())
                .filter(StoredStatus::hasFinished)
                .isPresent();
    }
}
