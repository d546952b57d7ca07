package dev.tailrace.preflight;

import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.plan.CopiedTable;
import dev.tailrace.plan.Plan;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Everything that the servers must be, checked before a job starts. */
public final class Preflight {
    private Preflight() {}

    /** Changes nothing. */
    public static List<Problem> check(Tables tables) {
        return tables.ask(Descriptor::check);
    }

    /** With the tables that the plan only looks rows up in. */
    public static List<Problem> check(Plan plan) {
        return Stream.concat(
                        check(plan.tables()).stream(),
                        plan.lookups().stream().flatMap(table -> table.descriptor().checkLookup(table).stream()))
                .distinct()
                .toList();
    }

    /** What a job with no state would stop at as soon as it ran. Changes nothing. */
    public static List<Problem> checkFirstStart(Tables tables) {
        return tables.ask(Descriptor::checkFirstStart);
    }

    /** Creates the topics and the tables that the job writes, where they are missing. */
    public static List<Problem> createMissing(Tables tables) {
        return tables.ask(Descriptor::createMissing);
    }

    /** What will not keep the job from running, and is likely to be regretted. */
    public static List<Problem> warnings(Plan plan, boolean firstStart) {
        Descriptor.Start start = new Descriptor.Start(
                firstStart,
                plan.copiedTable().map(CopiedTable::topic),
                plan.copiedTable().filter(CopiedTable::fromSnapshot).isPresent());
        List<Problem> ofTables = plan.tables().ask((descriptor, tables) -> {
            List<Problem> found = new ArrayList<>();
            try {
                descriptor.warn(tables, start, found::add);
            } catch (ProblemException reportedByTheCheck) {
                // A server that cannot be asked adds nothing.
            }
            return found;
        });
        return Stream.concat(plan.traps().stream(), ofTables.stream()).toList();
    }
}
