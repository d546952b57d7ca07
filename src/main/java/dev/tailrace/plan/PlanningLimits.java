package dev.tailrace.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.script.Script;
import dev.tailrace.script.Sql;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** What a script may ask of the planner. Past that it would fill the heap, or seem to hang. */
final class PlanningLimits {
    static final int MOST_INSERTS = 100;
    private static final Duration LONGEST = Duration.ofSeconds(60);

    /** Flink's parser and optimizer recurse for each branch and each operand. */
    private static final long STACK_BYTES = 16 << 20;

    private PlanningLimits() {}

    static void checkSize(Script script) {
        List<Sql> results = script.statements().stream().filter(Sql::givesRows).toList();
        if (results.size() > MOST_INSERTS) {
            throw new Problem(
                            ErrorCode.SCRIPT_INVALID,
                            "the script has %d INSERTs and SELECTs, and the limit is %d"
                                    .formatted(results.size(), MOST_INSERTS),
                            "share them out among several services",
                            results.get(MOST_INSERTS).location())
                    .toException();
        }
    }

    /** The planner cannot be interrupted. A refusal ends the process, and with it the thread. */
    static Plan inTime(Script script, Callable<Plan> planning) {
        FutureTask<Plan> task = new FutureTask<>(planning);
        Thread thread = new Thread(null, task, "planner", STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        while (true) {
            try {
                return requireNonNull(Uninterruptibles.getUninterruptibly(task, Duration.ofSeconds(1)));
            } catch (ExecutionException e) {
                Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
                throw new IllegalStateException(e);
            } catch (TimeoutException stillPlanning) {
                if (threads.getThreadCpuTime(thread.getId()) > LONGEST.toNanos()) {
                    throw script.problemAtEnd(
                                    "planning the script takes more than %d s of processor time"
                                            .formatted(LONGEST.toSeconds()),
                                    "put long lists of conditions into a table and join that, or share the INSERTs out among several services")
                            .toException();
                }
            }
        }
    }
}
