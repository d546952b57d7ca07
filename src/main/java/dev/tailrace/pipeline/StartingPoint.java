package dev.tailrace.pipeline;

import dev.tailrace.connector.compare.TopicRows;
import dev.tailrace.engine.CopiedTable;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.SavedState;
import dev.tailrace.engine.StatePaths;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.ProblemException;
import java.util.Optional;

/** Decides where a plan starts. It never lets one start from nothing where there was state. */
public final class StartingPoint {
    private StartingPoint() {}

    /** Empty for a first start, and for a plan that has finished. Changes nothing. */
    public static Optional<SavedState> find(StatePaths paths, Plan plan) {
        Ledger ledger = Ledger.read(paths.root()).orElse(Ledger.NEW);
        if (ledger.finishedPlan() != null) {
            if (!ledger.finishedPlan().equals(plan.fingerprint())) {
                throw mismatch(paths.root().toString());
            }
            return Optional.empty();
        }
        Optional<SavedState> newest = SavedState.newest(paths);
        if (newest.isEmpty() && ledger.checkpointed()) {
            throw SavedState.damaged(
                            paths.location(),
                            "this pipeline has run before, but no complete checkpoint is left; a bounded job that is killed just as it finishes also leaves none")
                    .toException();
        }
        Optional<SavedState> start = newest.or(() -> SavedState.namedBy(plan));
        if (start.isPresent() && !start.get().fits(plan)) {
            throw mismatch(start.get().location());
        }
        return start;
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

    private static ProblemException mismatch(String state) {
        return ErrorCode.STATE_MISMATCH.failure(
                "the saved state in %s no longer fits: it was made by a script with other queries, columns, tables, topics or formats"
                        .formatted(state),
                "go back to that script, or " + Fixes.START_AGAIN);
    }
}
