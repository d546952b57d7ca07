package dev.tailrace.plan;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tailrace.connector.io.SecretNames;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What works only on the embedded cluster. */
final class ClusterRefusals {
    private ClusterRefusals() {}

    static void check(Plan withSecretNames, Plan withSecretValues) {
        List<Problem> problems = new ArrayList<>();
        Stream.concat(withSecretNames.tables().all(), withSecretNames.lookups().stream())
                .forEach(table -> {
                    if (table.descriptor().isLiveView()) {
                        problems.add(new Problem(
                                ErrorCode.CLUSTER_UNSUITABLE,
                                "a live view works only with the embedded Flink",
                                "insert the rows into a MySQL table, or unset TAILRACE_FLINK_CLUSTER",
                                table.definition().location()));
                    }
                    secretsIn(table.options())
                            .forEach((key, problem) ->
                                    problems.add(problem.at(table.definition().locateName(key))));
                });
        problems.addAll(secretsIn(withSecretNames.options().toMap()).values());
        if (!withSecretNames.identity().equals(withSecretValues.identity())) {
            problems.add(new Problem(
                    ErrorCode.CLUSTER_UNSUITABLE,
                    "a query or a table's name uses a variable that is named like a secret, and a cluster is sent no secrets",
                    "keep PASSWORD, SECRET and TOKEN out of that variable's name"));
        }
        ProblemException.throwIfAny(problems.stream().distinct().toList());
    }

    private static Map<String, Problem> secretsIn(Map<String, String> options) {
        return Maps.toMap(
                Sets.filter(
                        options.keySet(),
                        key -> Secrets.holdsSecret(key, SecretNames.without(options.getOrDefault(key, "")))),
                key -> new Problem(
                        ErrorCode.CLUSTER_UNSUITABLE,
                        "'%s' holds a secret, and a cluster would store it with the job".formatted(key),
                        "write a variable whose name has PASSWORD, SECRET or TOKEN in it, such as ${MYSQL_PASSWORD}, and set that on the cluster too"));
    }
}
