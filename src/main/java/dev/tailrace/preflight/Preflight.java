package dev.tailrace.preflight;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.Problem;
import java.util.ArrayList;
import java.util.List;

/** Everything that the servers must be, checked before a job starts.  */
public final class Preflight {
    private Preflight() {}

    /** Changes nothing. */
    public static List<Problem> check(Plan plan) {
        List<Problem> problems = new ArrayList<>();
        plan.sources().stream()
                .filter(PlannedTable::isCaptured)
                .forEach(table -> problems.addAll(CaptureCheck.run(table)));
        plan.sinks().stream()
                .filter(table -> table.connector().equals(JdbcOptions.CONNECTOR))
                .forEach(table -> problems.addAll(TargetCheck.run(table)));
        problems.addAll(Topics.check(plan));
        return problems.stream().distinct().toList();
    }

    /** Creates the topics and the MySQL tables that the job writes, where they are missing. */
    public static List<Problem> createMissing(Plan plan) {
        List<Problem> problems = new ArrayList<>(Topics.createMissing(plan));
        plan.sinks().stream()
                .filter(table -> table.connector().equals(JdbcOptions.CONNECTOR))
                .forEach(table -> problems.addAll(TargetTables.createMissing(table)));
        return problems;
    }
}
