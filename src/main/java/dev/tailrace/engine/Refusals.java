package dev.tailrace.engine;

import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Jobs that Flink would run, and that could not be exact. */
final class Refusals {
    private Refusals() {}

    static void check(List<PlannedTable> sources, List<PlannedTable> sinks) {
        secondCapture(sources);
        jdbcScan(sources);
        secondHudiWriter(sinks);
    }

    private static void secondCapture(List<PlannedTable> sources) {
        List<PlannedTable> captured = sources.stream()
                .filter(PlannedTable::isCaptured)
                .sorted(Comparator.comparingInt(
                        table -> table.definition().location().line()))
                .toList();
        if (captured.size() < 2) {
            return;
        }
        PlannedTable first = captured.get(0);
        PlannedTable second = captured.get(1);
        if (first.name().equals(second.name())) {
            throw at(
                    second,
                    "the mysql-cdc table `%s` would be read twice".formatted(first),
                    "use the same hints wherever it is read, and leave Flink's reuse of sources on");
        }
        throw at(
                second,
                "`%s` is a second mysql-cdc table beside `%s`, and a service captures one".formatted(second, first),
                "stream it with a service of its own (TAILRACE_TABLE=%s.%s tailrace run) and read that topic here with 'connector' = 'kafka'"
                        .formatted(second.option("database-name"), second.option("table-name")));
    }

    /** The stock source skips the rest of a table when it is restored in the middle of it. */
    private static void jdbcScan(List<PlannedTable> sources) {
        for (PlannedTable table : sources) {
            if (table.connector().equals(JdbcOptions.CONNECTOR)) {
                throw at(
                        table,
                        "the jdbc table `%s` would be scanned, and its rows can only be looked up".formatted(table),
                        "use JOIN ... FOR SYSTEM_TIME AS OF; or read it in `tailrace run` with 'connector' = 'mysql-cdc', once if 'scan.startup.mode' = 'snapshot'");
            }
        }
    }

    private static void secondHudiWriter(List<PlannedTable> sinks) {
        Set<Object> locations = new HashSet<>();
        for (PlannedTable table : sinks) {
            if (table.asHudi().filter(hudi -> !locations.add(hudi.location())).isPresent()) {
                throw at(
                        table,
                        "two INSERTs write the Hudi table `%s`, which takes one writer".formatted(table),
                        "join their queries with UNION ALL");
            }
        }
    }

    private static ProblemException at(PlannedTable table, String message, String fix) {
        return new Problem(
                        ErrorCode.SCRIPT_INVALID,
                        message,
                        fix,
                        table.definition().locateName(table.name()))
                .toException();
    }
}
