package dev.tailrace.descriptor;

import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.Suggestions;
import java.util.List;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;

/** A script's columns, and how they compare with MySQL's. */
public final class Columns {
    private Columns() {}

    public static List<Problem> missing(PlannedTable table, String mysqlName, TableDefinition definition) {
        List<String> found = definition.columnNames();
        List<String> undeclared = found.stream()
                .filter(column -> !containsIgnoringCase(table.columns(), column))
                .toList();
        return table.columns().stream()
                .filter(column -> !containsIgnoringCase(found, column))
                .map(column -> new Problem(
                        ErrorCode.TABLE_MISMATCH,
                        "column `%s` is not in MySQL table %s, which has %s"
                                .formatted(column, mysqlName, String.join(", ", found)),
                        Suggestions.nearest(column, undeclared)
                                .map(near -> "rename it to `%s`, or add the column".formatted(near))
                                .orElse("remove it, or add the column"),
                        table.definition().locateName(column)))
                .toList();
    }

    /** As MySQL compares column names. */
    public static boolean containsIgnoringCase(List<String> columns, String name) {
        return columns.stream().anyMatch(name::equalsIgnoreCase);
    }

    public static LogicalType typeOf(PlannedTable table, String column) {
        return table.schema().getColumn(column).orElseThrow().getDataType().getLogicalType();
    }

    /** Flink ends the job at a NULL in a key or a NOT NULL column. Kafka can take that row, and the MySQL sink rejects it. */
    public static ResolvedSchema lettingNullsThrough(ResolvedSchema schema, boolean inEveryColumn) {
        List<String> key =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        List<Column> columns = schema.getColumns().stream()
                .map(column -> column.isPhysical() && (inEveryColumn || key.contains(column.getName()))
                        ? column.copy(column.getDataType().nullable())
                        : column)
                .toList();
        return new ResolvedSchema(
                columns, schema.getWatermarkSpecs(), schema.getPrimaryKey().orElse(null));
    }
}
