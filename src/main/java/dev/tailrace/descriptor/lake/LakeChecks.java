package dev.tailrace.descriptor.lake;

import static java.util.Objects.requireNonNull;

import dev.tailrace.connector.lake.Locations;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.io.File;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.ThrowingRunnable;

/** What the checks of Hive and Hudi tables share. */
final class LakeChecks {
    private LakeChecks() {}

    static void checkWritable(Path location) throws IOException {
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

    /** The problems of a step that reads or writes a table's location. */
    static Stream<Problem> attempt(PlannedTable table, Path location, ThrowingRunnable<IOException> step) {
        try {
            step.run();
            return Stream.empty();
        } catch (IOException e) {
            return Locations.failure(location, e).problems().stream();
        } catch (ProblemException e) {
            return e.problems().stream().map(table::blamedFor);
        }
    }
}
