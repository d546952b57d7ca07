package dev.tailrace.engine;

import com.google.common.base.Throwables;
import dev.tailrace.checkpoint.SavedState;
import dev.tailrace.checkpoint.StatePaths;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.kafka.KafkaErrors;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectStreamException;
import java.time.DateTimeException;
import java.util.stream.Stream;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.TableRuntimeException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;
import org.apache.flink.util.StateMigrationException;

/** Says what a job's failure means, and so whether another try can help. */
public final class JobFailures {
    private JobFailures() {}

    public static Problem explain(Throwable reported, StatePaths paths) {
        Throwable failure = SerializedThrowable.get(reported, JobFailures.class.getClassLoader());
        return Causes.find(failure, ProblemException.class)
                .map(ProblemException::gravest)
                .or(() -> Causes.find(failure, SerializedThrowable.class)
                        .map(inner -> inner.deserializeError(JobFailures.class.getClassLoader()))
                        .filter(inner -> !(inner instanceof SerializedThrowable))
                        .map(inner -> explain(inner, paths)))
                .or(() -> MySqlErrors.explainCause(failure))
                .or(() -> KafkaErrors.explain(failure))
                .orElseGet(() -> explainFlink(failure, paths));
    }

    public static ProblemException previousJobRuns() {
        return ErrorCode.JOB_FAILED.failure("the previous job has not ended yet", "wait");
    }

    private static Problem explainFlink(Throwable failure, StatePaths paths) {
        String said = Causes.rootMessage(failure);
        if (mentions(failure, CheckpointFailureReason.CHECKPOINT_EXPIRED.message())) {
            return new Problem(
                    ErrorCode.CHECKPOINTS_STALLED,
                    "a checkpoint took longer than its timeout, and the next gets twice as long",
                    "look for a sink that is down or slow, or for a join that gives a great many rows");
        }
        // For a checkpoint, Flink passes on only the step that failed.
        if (said.matches(
                ".*(No space left|Read-only file system|Disk quota|Failure to finalize checkpoint|Asynchronous task checkpoint failed|IO-problem detected).*")) {
            return new Problem(
                    ErrorCode.STATE_UNWRITABLE,
                    "cannot write to %s: %s".formatted(paths.location(), said),
                    "make room on its disk");
        }
        if (said.matches(".*(org[./]apache[./]hadoop[./][\\w./$]+$|Hadoop is not in the classpath).*")) {
            return new Problem(
                    ErrorCode.CLUSTER_UNSUITABLE,
                    "the cluster has no Hadoop client, which HDFS, Hive and Hudi need",
                    "start it with HADOOP_CLASSPATH set, and resume");
        }
        // A restore also fails for a lost worker, a full disk or a file system that is away, and not always with their
        // error.
        boolean inRestore = Causes.find(failure, BackendBuildingException.class).isPresent()
                || mentions(failure, "Failed to rollback to checkpoint");
        boolean unreadable = Stream.of(EOFException.class, ObjectStreamException.class, StateMigrationException.class)
                        .anyMatch(type -> Causes.find(failure, type).isPresent())
                || said.matches(
                        "(?i).*(corrupt|checksum|bad table magic|cannot map checkpoint|max parallelism mismatch).*");
        if (inRestore && unreadable) {
            return SavedState.damaged(paths.location(), said);
        }
        boolean inQuery = Stream.of(
                        ArithmeticException.class,
                        NumberFormatException.class,
                        DateTimeException.class,
                        TableRuntimeException.class,
                        TableException.class,
                        InvalidProgramException.class)
                .anyMatch(type -> Causes.find(failure, type).isPresent());

        if (inQuery || isInTheQuerysCode(failure)) {
            return new Problem(
                    ErrorCode.QUERY_FAILED,
                    // Flink quotes the value.
                    "the query cannot compute a row: " + said.replaceAll("(['\"]).*\\1", "..."),
                    "guard the expression, for example with NULLIF or TRY_CAST");
        }
        return new Problem(ErrorCode.JOB_FAILED, "the job failed: " + said, Fixes.STACK_TRACE);
    }

    /** Generated code, or a function that it called. One that could not reach a server may do better next time. */
    private static boolean isInTheQuerysCode(Throwable failure) {
        return mentions(failure, "RowTime field should not be null")
                || (Causes.find(failure, IOException.class).isEmpty()
                        && Stream.of(Throwables.getRootCause(failure).getStackTrace())
                                .map(StackTraceElement::getClassName)
                                .takeWhile(
                                        type -> !type.matches(
                                                "org\\.apache\\.flink\\.(streaming|runtime|state|connector)\\..*|dev\\.tailrace\\.connector\\..*"))
                                .anyMatch(type -> type.matches("\\w+\\$\\d+.*")));
    }

    private static boolean mentions(Throwable failure, String text) {
        return ExceptionUtils.findThrowableWithMessage(failure, text).isPresent();
    }
}
