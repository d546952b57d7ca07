package dev.tailrace.pipeline;

import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.plan.CopiedTable;
import dev.tailrace.plan.Plan;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.util.List;
import java.util.Optional;

/** Decides where a plan starts. It never lets one start from nothing where there was state. */
public final class StartingPoint {
    private StartingPoint() {}

    /** Empty for a first start, and for a plan that has finished. Changes nothing. */
    public static Optional<SavedState> find(StatePaths paths, Plan plan) {
        StoredStatus stored = StoredStatus.read(paths.root()).orElse(StoredStatus.NEW);
        if (stored.finishedPlan() != null) {
            if (!plan.identity().isOf(stored.finishedPlan())) {
                throw mismatch(paths.root().toString(), List.of());
            }
            return Optional.empty();
        }
        Optional<SavedState> newest = SavedState.newest(paths);
        if (newest.isEmpty() && stored.checkpointed()) {
            throw SavedState.damaged(
                            paths.location(),
                            "this pipeline has run before, but no complete checkpoint is left; a bounded job that is killed just as it finishes also leaves none")
                    .toException();
        }
        Optional<SavedState> start = newest.or(() -> plan.namedSavepoint().map(SavedState::at));
        if (start.isPresent() && !fits(plan, start.get())) {
            throw mismatch(start.get().location(), plan.identity().resultsNotIn(start.get()));
        }
        return start;
    }

    /** Whether the script gives the topic that copies the table other columns than in that state, which takes a repair. */
    static boolean changesColumns(Plan plan, SavedState start) {
        List<String> changed = plan.identity().withOtherColumns(start);
        if (!changed.isEmpty()
                && plan.copiedTable().orElseThrow().topic().whyIncomplete().isPresent()) {
            throw mismatch(start.location(), changed);
        }
        return !changed.isEmpty();
    }

    /** A repair brings other columns to the old rows of one output only. */
    private static boolean fits(Plan plan, SavedState state) {
        List<String> changed = plan.identity().withOtherColumns(state);
        return plan.identity().fits(state)
                && (changed.isEmpty() || (changed.size() == 1 && changed.equals(writersOfCopy(plan))));
    }

    private static List<String> writersOfCopy(Plan plan) {
        Optional<String> copy = plan.copiedTable()
                .filter(CopiedTable::fromSnapshot)
                .map(copied -> copied.topic().topic());
        return plan.tables().sinks().stream()
                .filter(sink -> sink.topics()
                        .filter(topics -> copy.filter(topics.names()::contains).isPresent())
                        .isPresent())
                .map(PlannedTable::name)
                .toList();
    }

    /** For a pipeline with no state: whether its topic has messages, which a plain snapshot would repeat. */
    static boolean needsRepair(Plan plan) {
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

    private static ProblemException mismatch(String state, List<String> changedResults) {
        return ErrorCode.STATE_MISMATCH.failure(
                "the saved state in %s no longer fits: it was made by a script with other queries, columns, tables, topics, formats or time zones%s"
                        .formatted(
                                state,
                                changedResults.isEmpty()
                                        ? ""
                                        : ", and does not hold the result of `" + String.join("`, `", changedResults)
                                                + "`"),
                "go back to that script, or " + Fixes.START_AGAIN);
    }
}
