package dev.tailrace.connector.jdbc;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.Streams;
import com.mysql.cj.exceptions.StatementIsClosedException;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** Tells the errors of MySQL and its driver that will pass from those that need a person. */
public final class MySqlErrors {
    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1130, 1142, 1143, 1227, 3118, 3159);
    private static final int NO_SUCH_TABLE = 1146;
    private static final Set<Integer> NOT_FOUND = Set.of(1049, NO_SUCH_TABLE);
    /** Too many connections or threads, shutdown, lock wait, deadlock, a killed query, a timeout; read-only, offline, or a refusal by MySQL Router or ProxySQL during a failover. */
    private static final Set<Integer> PASSING = Set.of(
            1040, 1053, 1135, 1203, 1205, 1213, 1226, 1290, 1317, 1836, 2003, 2006, 2013, 3024, 3032, 3169, 4031, 9001,
            9002);

    private MySqlErrors() {}

    public static Problem explain(SQLException failure) {
        String said = describe(failure);
        int code = failure.getErrorCode();
        if (DENIED.contains(code)) {
            return new Problem(
                    ErrorCode.MYSQL_ACCESS_DENIED,
                    "MySQL refused: " + said,
                    "check the user and password, and the grants that docs/operations.md lists");
        }
        if (NOT_FOUND.contains(code)) {
            return new Problem(ErrorCode.TABLE_NOT_FOUND, "MySQL says: " + said, "create it, or correct the name");
        }
        String state = requireNonNullElse(failure.getSQLState(), "08");
        if (PASSING.contains(code)
                || state.startsWith("08")
                || Causes.find(failure, IOException.class).isPresent()
                // When a connection breaks under a batch, the driver's clean-up throws this in place of the real error.
                || Causes.find(failure, StatementIsClosedException.class).isPresent()) {
            return new Problem(
                    ErrorCode.MYSQL_UNREACHABLE, "MySQL is not available: " + said, "check the server and its address");
        }
        return new Problem(
                ErrorCode.MYSQL_REFUSED, "MySQL refused: " + said, "make the table and the script agree, then resume");
    }

    /** The JDBC connector wraps the driver's error in errors of its own, so the innermost one counts. */
    public static Optional<Problem> explainCause(Throwable failure) {
        return Streams.findLast(Throwables.getCausalChain(failure).stream().filter(SQLException.class::isInstance))
                .map(cause -> explain((SQLException) cause));
    }

    /** MySQL's words, without the value of a row that they may quote. */
    static String describe(SQLException failure) {
        return Causes.rootMessage(failure)
                .replaceFirst("(?s)(Duplicate entry|value:) '.*' (for (key|column))", "$1 ... $2");
    }

    static boolean isDenied(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }

    static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_TABLE;
    }
}
