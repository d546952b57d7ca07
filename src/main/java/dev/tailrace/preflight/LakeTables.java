package dev.tailrace.preflight;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.hive.MetastoreTables;
import dev.tailrace.connector.hive.Rewrite;
import dev.tailrace.connector.hudi.TableLayout;
import dev.tailrace.connector.lake.Locations;
import dev.tailrace.connector.lake.Metastore;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.ThrowingRunnable;

/** Whether the Hive and Hudi tables that a job writes can be written. */
final class LakeTables {
    private LakeTables() {}

    static List<Problem> check(PlannedTable table) {
        List<Problem> problems = new ArrayList<>();
        table.asHive().ifPresent(hive -> {
            note(problems, table, hive.location(), () -> checkWritable(hive.location()));
            hive.metastore()
                    .ifPresent(address -> note(problems, table, hive.location(), () -> {
                        try (Metastore metastore = new Metastore(address)) {
                            MetastoreTables.check(hive, metastore);
                        }
                    }));
        });
        table.asHudi().ifPresent(hudi -> {
            note(problems, table, hudi.location(), () -> {
                checkWritable(hudi.location());
                TableLayout.check(hudi);
            });
            hudi.metastore()
                    .ifPresent(address -> note(problems, table, hudi.location(), () -> new Metastore(address).close()));
        });
        return problems;
    }

    /** Registers a Hive table, and finishes a merge that was killed. A Hudi table's writer sets it up. */
    static List<Problem> createMissing(PlannedTable table) {
        List<Problem> problems = new ArrayList<>();
        table.asHive()
                .ifPresent(hive -> note(problems, table, hive.location(), () -> {
                    Rewrite.recover(hive);
                    if (hive.metastore().isPresent()) {
                        try (Metastore metastore =
                                new Metastore(hive.metastore().get())) {
                            MetastoreTables.register(hive, metastore);
                        }
                    }
                }));
        return problems;
    }

    private static void checkWritable(Path location) throws IOException {
        Path existing = location;
        while (!location.getFileSystem().exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!location.getFileSystem().getFileStatus(existing).isDir()
                || (Locations.isLocal(location) && !new File(existing.getPath()).canWrite())) {
            throw ErrorCode.TABLE_MISMATCH.failure(
                    "%s is not a directory that this user may write to".formatted(existing.getPath()),
                    "correct the table's location, or the directory's rights");
        }
    }

    private static void note(
            List<Problem> problems, PlannedTable table, Path location, ThrowingRunnable<IOException> check) {
        try {
            check.run();
        } catch (IOException e) {
            problems.addAll(Locations.failure(location, e).problems());
        } catch (ProblemException e) {
            e.problems().forEach(problem -> problems.add(Blame.on(table, problem)));
        }
    }
}
