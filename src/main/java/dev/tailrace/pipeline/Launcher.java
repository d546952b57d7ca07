package dev.tailrace.pipeline;

import dev.tailrace.engine.Engine;
import dev.tailrace.engine.Job;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.SavedState;
import dev.tailrace.engine.StatePaths;
import dev.tailrace.preflight.Preflight;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts the pipeline's job at the right place, or throws what stands in the way. */
interface Launcher {
    /** A started job, with what the supervisor needs to know of its plan. */
    record Launch(Job job, String fingerprint, boolean capturesTable, Duration checkpointInterval) {}

    Launch launch();

    static Launcher of(Definition definition, Engine engine, StatePaths paths) {
        return () -> {
            Plan plan = definition.plan();
            Optional<SavedState> start = StartingPoint.find(paths, plan);
            List<Problem> problems = new ArrayList<>(Preflight.check(plan));
            // Two services may each wait for the other's topic, so ours are made while we still wait.
            if (problems.stream().allMatch(problem -> problem.code() == ErrorCode.TOPIC_MISSING)) {
                problems.addAll(Preflight.createMissing(plan));
            }
            ProblemException.throwIfAny(problems);
            return new Launch(
                    engine.start(plan, start), plan.fingerprint(), plan.capturesTable(), plan.checkpointInterval());
        };
    }
}
