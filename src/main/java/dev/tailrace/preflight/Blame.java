package dev.tailrace.preflight;

import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.Problem;

/** Points a problem at the table in the script that it comes from. */
final class Blame {
    private Blame() {}

    /** A server that is away is not the script's fault. */
    static Problem on(PlannedTable table, Problem problem) {
        return problem.code().isTransient()
                ? problem
                : problem.at(table.definition().location());
    }
}
