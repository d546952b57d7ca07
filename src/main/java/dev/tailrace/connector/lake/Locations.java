package dev.tailrace.connector.lake;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.File;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.ValidationException;

/** Where lake tables lie. */
public final class Locations {
    /** Inside a table's directory, ours. Hive, Spark and Trino pass over names that start with a dot. */
    public static final String WORK = ".tailrace";

    private Locations() {}

    /** As an absolute URI. */
    public static Path of(String written) {
        if (written.isBlank()) {
            throw new ValidationException("the table's 'path' is empty");
        }
        Path path = new Path(written);
        String scheme = requireNonNullElse(path.toUri().getScheme(), "file");
        if (!scheme.equals("file") && !scheme.equals("hdfs")) {
            throw new ValidationException(
                    "the 'path' %s must be a local path or start with hdfs://, because a commit needs atomic renames"
                            .formatted(written));
        }
        if (scheme.equals("file") && path.toUri().getAuthority() != null) {
            throw new ValidationException(
                    "the 'path' %s names a host; a local one starts with file:///".formatted(written));
        }
        return scheme.equals("hdfs")
                ? path
                : new Path(
                        "file",
                        null,
                        new File(path.getPath())
                                .toPath()
                                .toAbsolutePath()
                                .normalize()
                                .toString());
    }

    public static boolean isLocal(Path path) {
        return "file".equals(path.toUri().getScheme());
    }

    public static ProblemException failure(Object table, Exception cause) {
        return ErrorCode.LAKE_UNREACHABLE.failure(
                "cannot use %s: %s".formatted(table, Causes.rootMessage(cause)),
                "check the file system, its free space and this user's rights");
    }
}
