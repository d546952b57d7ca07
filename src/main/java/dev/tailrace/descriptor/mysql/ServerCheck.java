package dev.tailrace.descriptor.mysql;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.mysql.binlog.BinlogFiles;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether a MySQL server logs what capture needs, and lets this user read it. */
final class ServerCheck {
    /** The snapshot's hand-over needs VALUES statements. */
    private static final int OLDEST_VERSION = 8_00_19;

    private static final Map<String, String> REQUIRED = ImmutableMap.of(
            "binlog_format",
            "ROW",
            "binlog_row_image",
            "FULL",
            "binlog_row_value_options",
            "",
            "binlog_order_commits",
            "ON");

    private ServerCheck() {}

    /** Throws for a server that is not MySQL 8 or 9, which may not understand the other checks. */
    static void checkProduct(MySqlServer server) {
        List<String> names;
        try (Connection connection = server.connect()) {
            names = Queries.rows(connection, "SELECT VERSION(), @@version_comment")
                    .get(0);
        } catch (SQLException e) {
            throw MySqlErrors.explain(e).toException();
        }
        if (!isSupported(names.get(0) + " " + names.get(1))) {
            throw ErrorCode.MYSQL_UNSUITABLE.failure(
                    "the server is %s (%s)".formatted(names.get(0), names.get(1)),
                    "use MySQL 8.0.19 or newer, 8.4 or 9");
        }
    }

    static boolean isSupported(String banner) {
        Matcher version = Pattern.compile("(\\d+)\\.(\\d+)\\.(\\d+)").matcher(banner);
        if (!version.lookingAt() || banner.matches("(?is).*(MariaDB|TiDB|Vitess|OceanBase|Dolt|SingleStore).*")) {
            return false;
        }
        int number = Integer.parseInt(version.group(1)) * 10_000
                + Integer.parseInt(version.group(2)) * 100
                + Integer.parseInt(version.group(3));
        return number >= OLDEST_VERSION && number < 10_00_00;
    }

    static List<Problem> run(Session session, String database) {
        Map<String, String> variables =
                session.rows("SHOW GLOBAL VARIABLES WHERE Variable_name REGEXP '^(binlog|log)_'").stream()
                        .collect(toMap(row -> row.get(0), row -> row.get(1)));
        List<Problem> problems = new ArrayList<>();
        REQUIRED.forEach((name, needed) -> {
            String found = variables.getOrDefault(name, needed);
            if (!found.equals(needed)) {
                problems.add(new Problem(
                        ErrorCode.MYSQL_UNSUITABLE,
                        "MySQL has %s = '%s', and capture needs '%s'".formatted(name, found, needed),
                        "run SET PERSIST %s = '%s', then reconnect the applications that write"
                                .formatted(name, needed)));
            }
        });
        try {
            problems.addAll(checkLog(session, database, variables));
        } catch (ProblemException e) {
            problems.add(
                    e.gravest().code() != ErrorCode.MYSQL_ACCESS_DENIED
                            ? e.gravest()
                            : new Problem(
                                    ErrorCode.MYSQL_ACCESS_DENIED,
                                    "the MySQL user may not read the binary log",
                                    "run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '%s'"
                                            .formatted(session.value("SELECT CURRENT_USER()")
                                                    .replace("@", "'@'"))));
        }
        return problems;
    }

    private static List<Problem> checkLog(Session session, String database, Map<String, String> variables) {
        List<Problem> problems = new ArrayList<>();
        List<String> status = new BinlogFiles(session).status();
        session.rows("SHOW BINLOG EVENTS LIMIT 1"); // Needs the other of the two grants.
        List<String> only = Splitter.on(',').omitEmptyStrings().splitToList(status.get(2));
        if (only.isEmpty()
                ? Splitter.on(',').splitToList(status.get(3)).contains(database)
                : !only.contains(database)) {
            problems.add(new Problem(
                    ErrorCode.MYSQL_UNSUITABLE,
                    "MySQL leaves the database %s out of its binary log".formatted(database),
                    "remove binlog-do-db and binlog-ignore-db from its configuration, and restart it"));
        }
        boolean renamed = variables.containsKey("log_replica_updates");
        if ("OFF".equals(variables.get(renamed ? "log_replica_updates" : "log_slave_updates"))
                && !session.rows(renamed ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS")
                        .isEmpty()) {
            problems.add(new Problem(
                    ErrorCode.MYSQL_UNSUITABLE,
                    "this MySQL is a replica that does not log what it applies",
                    "set log_replica_updates = ON in its configuration and restart it, or capture from the primary"));
        }
        return problems;
    }
}
