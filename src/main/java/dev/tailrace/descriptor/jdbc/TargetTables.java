package dev.tailrace.descriptor.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.jdbc.TableRegister;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.Problem;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Creates the MySQL tables that the job writes, if they are missing. One that exists is never altered. */
final class TargetTables {
    /** InnoDB's 3,072 bytes for a key, in characters, less room for a few columns that are not text. */
    private static final int KEY_CHARACTERS = 736;

    private static final int LONGEST_VARCHAR = 1024;

    private TargetTables() {}

    static List<Problem> createMissing(PlannedTable table) {
        List<String> statements = new ArrayList<>();
        try (TargetDatabase database = new TargetDatabase(table)) {
            if (!database.has(table.option("table-name"))) {
                statements.add(definition(table));
            }
            if (!database.has(TableRegister.TABLE) && database.allowsRegister()) {
                statements.add(TableRegister.CREATE);
            }
            for (String statement : statements) {
                database.execute(statement);
            }
            return List.of();
        } catch (SQLException e) {
            Problem problem = MySqlErrors.explain(e);
            return List.of(
                    problem.code().isTransient()
                            ? problem
                            : new Problem(
                                    problem.code(),
                                    problem.message(),
                                    "grant CREATE on the database, or run " + String.join("; ", statements),
                                    table.definition().location()));
        }
    }

    /** The collation tells apart all that Flink does: case, accents, and spaces at the end. */
    private static String definition(PlannedTable table) {
        long stringKeys = table.key().stream()
                .filter(column -> Columns.typeOf(table, column)
                        .isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING))
                .count();
        List<String> parts = new ArrayList<>();
        for (String column : table.columns()) {
            parts.add(Queries.quote(column) + " "
                    + mysqlType(
                            Columns.typeOf(table, column),
                            table.key().contains(column) ? (int) (KEY_CHARACTERS / Math.max(1, stringKeys)) : 0));
        }
        if (!table.key().isEmpty()) {
            parts.add(table.key().stream().map(Queries::quote).collect(joining(", ", "PRIMARY KEY (", ")")));
        }
        return "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = InnoDB COLLATE = utf8mb4_0900_bin"
                .formatted(Queries.quote(table.option("table-name")), String.join(", ", parts));
    }

    static String mysqlType(LogicalType type, int longestAsKey) {
        return switch (type.getTypeRoot()) {
            case CHAR, VARCHAR -> string(type, longestAsKey, "VARCHAR", "LONGTEXT");
            case BINARY, VARBINARY -> string(type, longestAsKey, "VARBINARY", "LONGBLOB");
            case TIME_WITHOUT_TIME_ZONE -> "TIME(3)";
            case TIMESTAMP_WITHOUT_TIME_ZONE -> "DATETIME(" + Math.max(3, LogicalTypeChecks.getPrecision(type)) + ")";
            default -> type.copy(true).asSummaryString();
        };
    }

    private static String string(LogicalType type, int longestAsKey, String sized, String unsized) {
        int length = LogicalTypeChecks.getLength(type);
        return longestAsKey == 0 && length > LONGEST_VARCHAR
                ? unsized
                : sized + "(" + (longestAsKey == 0 ? length : Math.min(length, longestAsKey)) + ")";
    }
}
