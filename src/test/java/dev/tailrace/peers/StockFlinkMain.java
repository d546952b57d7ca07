package dev.tailrace.peers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;

/** Runs a script on stock Flink's own class path. Statements end with a semicolon at the end of a line. */
public final class StockFlinkMain {
    private static final Pattern SET = Pattern.compile("SET (\\S+)=(.*)");

    private StockFlinkMain() {}

    public static void main(String[] arguments) throws Exception {
        List<String> statements = Pattern.compile(";\\s*\n")
                .splitAsStream(Files.readString(Path.of(arguments[0])) + "\n")
                .map(String::strip)
                .toList();
        Configuration options = new Configuration();
        for (String address : List.of(
                "rest.address",
                "rest.bind-address",
                "jobmanager.bind-host",
                "taskmanager.host",
                "taskmanager.bind-host")) {
            options.setString(address, "127.0.0.1");
        }
        statements.stream()
                .map(SET::matcher)
                .filter(Matcher::matches)
                .forEach(set -> options.setString(set.group(1), set.group(2)));
        TableEnvironment tables = TableEnvironment.create(options);
        StatementSet inserts = tables.createStatementSet();
        for (String statement : statements) {
            if (statement.startsWith("INSERT")) {
                inserts.addInsertSql(statement);
            } else if (!SET.matcher(statement).matches()) {
                tables.executeSql(statement);
            }
        }
        inserts.execute().await();
    }
}
