package dev.tailrace.preflight;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.Problem;
import java.util.ArrayList;
import java.util.List;

/** Everything that the servers must be, checked before a job starts. */
public final class Preflight {
    private Preflight() {}

    /** Changes nothing. */
    public static List<Problem> check(List<PlannedTable> sources, List<PlannedTable> sinks) {
        List<Problem> problems = new ArrayList<>();
        sources.stream().filter(PlannedTable::isCaptured).forEach(table -> problems.addAll(CaptureCheck.run(table)));
        sinks.forEach(table -> problems.addAll(
                table.connector().equals(JdbcOptions.CONNECTOR) ? TargetCheck.run(table) : LakeTables.check(table)));
        problems.addAll(Topics.check(sources, sinks));
        return problems.stream().distinct().toList();
    }

    /** Creates the topics and the tables that the job writes, where they are missing. */
    public static List<Problem> createMissing(List<PlannedTable> sinks) {
        List<Problem> problems = new ArrayList<>(Topics.createMissing(sinks));
        sinks.forEach(table -> problems.addAll(
                table.connector().equals(JdbcOptions.CONNECTOR)
                        ? TargetTables.createMissing(table)
                        : LakeTables.createMissing(table)));
        return problems;
    }
}
