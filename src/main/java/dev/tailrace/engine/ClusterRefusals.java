package dev.tailrace.engine;

import dev.tailrace.connector.SecretNames;
import dev.tailrace.connector.view.ViewSink;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What works only on the embedded cluster. */
final class ClusterRefusals {
    private ClusterRefusals() {}

    /** Takes the plan that was made with names in place of secrets, and the one that was made with their values. */
    static void check(Plan sent, Plan own) {
        List<Problem> problems = new ArrayList<>();
        Stream.concat(sent.sources().stream(), sent.sinks().stream()).forEach(table -> {
            if (table.connector().equals(ViewSink.CONNECTOR)) {
                problems.add(new Problem(
                        ErrorCode.CLUSTER_UNSUITABLE,
                        "a live view works only with the embedded Flink",
                        "insert the rows into a MySQL table, or unset TAILRACE_FLINK_CLUSTER",
                        table.definition().location()));
            }
            table.options().forEach((key, value) -> {
                if (Secrets.isIn(key, SecretNames.without(value))) {
                    problems.add(new Problem(
                            ErrorCode.CLUSTER_UNSUITABLE,
                            "'%s' holds a secret, and a cluster would store it with the job".formatted(key),
                            "write a variable whose name has PASSWORD, SECRET or TOKEN in it, such as ${MYSQL_PASSWORD}, and set that on the cluster too",
                            table.definition().locateName(key)));
                }
            });
        });
        if (!sent.fingerprint().equals(own.fingerprint())) {
            problems.add(new Problem(
                    ErrorCode.CLUSTER_UNSUITABLE,
                    "a query or a table's name uses a variable that is named like a secret, and a cluster is sent no secrets",
                    "keep PASSWORD, SECRET and TOKEN out of that variable's name"));
        }
        ProblemException.throwIfAny(problems.stream().distinct().toList());
    }
}
