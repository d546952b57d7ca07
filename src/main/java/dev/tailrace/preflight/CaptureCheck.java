package dev.tailrace.preflight;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.mysql.MySqlServer;
import dev.tailrace.connector.mysql.Queries;
import dev.tailrace.connector.mysql.TableDefinition;
import dev.tailrace.connector.mysql.TableName;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Whether a MySQL server and table can be captured as the script declares them. */
final class CaptureCheck {
    private static final Map<String, String> REQUIRED_VARIABLES =
            new TreeMap<>(Map.of("binlog_format", "ROW", "binlog_row_image", "FULL"));

    private CaptureCheck() {}

    static List<Problem> run(PlannedTable table) {
        List<Problem> problems = new ArrayList<>();
        MySqlServer server = MySqlServer.of(table.options());
        try (Connection connection = server.connect()) {
            problems.addAll(checkBinlog(connection));
            TableName name =
                    new TableName(table.option("database-name"), table.option("table-name")).resolve(connection);
            problems.addAll(Columns.missing(table, name.toString(), TableDefinition.read(connection, name.quoted())));
        } catch (SQLException e) {
            problems.add(MySqlErrors.explain(e));
        } catch (ProblemException e) {
            e.problems()
                    .forEach(problem ->
                            problems.add(problem.at(table.definition().locateName("table-name"))));
        }
        return problems;
    }

    private static List<Problem> checkBinlog(Connection connection) throws SQLException {
        if (Queries.value(connection, "SELECT @@log_bin").equals("0")) {
            return List.of(new Problem(
                    ErrorCode.MYSQL_UNSUITABLE,
                    "MySQL keeps no binary log",
                    "remove skip-log-bin from its configuration, and restart it"));
        }
        List<Problem> problems = new ArrayList<>();
        for (Map.Entry<String, String> required : REQUIRED_VARIABLES.entrySet()) {
            String found = Queries.value(connection, "SELECT @@global." + required.getKey());
            if (!found.equals(required.getValue())) {
                problems.add(new Problem(
                        ErrorCode.MYSQL_UNSUITABLE,
                        "MySQL has %s=%s, and capture needs %s"
                                .formatted(required.getKey(), found, required.getValue()),
                        "run SET PERSIST %s = '%s', then reconnect the applications that write"
                                .formatted(required.getKey(), required.getValue())));
            }
        }
        try {
            Queries.rows(connection, "SHOW BINARY LOGS");
        } catch (SQLSyntaxErrorException denied) {
            problems.add(new Problem(
                    ErrorCode.MYSQL_ACCESS_DENIED,
                    "the MySQL user may not read the binary log",
                    "run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '%s'"
                            .formatted(Queries.value(connection, "SELECT CURRENT_USER()")
                                    .replace("@", "'@'"))));
        }
        return problems;
    }
}
