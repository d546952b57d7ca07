package dev.tailrace.connector.mysql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What MySQL says of a table.
 *
 * @param uniqueKeys by the key's name, the primary key first
 */
public record TableDefinition(List<Column> columns, Map<String, List<String>> uniqueKeys) {
    public record Column(String name, String type, boolean nullable) {}

    public static TableDefinition read(Connection connection, String quotedName) throws SQLException {
        List<Column> columns = Queries.rows(connection, "SHOW COLUMNS FROM " + quotedName).stream()
                .map(row -> new Column(row.get(0), row.get(1), row.get(2).equals("YES")))
                .toList();
        Map<String, List<String>> uniqueKeys = new LinkedHashMap<>();
        for (List<String> part : Queries.rows(connection, "SHOW INDEX FROM " + quotedName + " WHERE Non_unique = 0")) {
            uniqueKeys.computeIfAbsent(part.get(2), name -> new ArrayList<>()).add(part.get(4));
        }
        return new TableDefinition(columns, uniqueKeys);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public List<String> primaryKey() {
        return uniqueKeys.getOrDefault("PRIMARY", List.of());
    }

    /** Flink SQL types by column name. */
    public Map<String, String> flinkTypes() {
        Map<String, String> types = new LinkedHashMap<>();
        columns.forEach(column -> types.put(column.name(), flinkType(column.type())));
        return types;
    }

    private static String flinkType(String type) {
        String arguments = type.replaceFirst("^[^(]*(\\([^)]*\\))?.*", "$1");
        return switch (type.replaceFirst("[( ].*", "")) {
            case "tinyint", "smallint", "mediumint", "int", "year" -> "BIGINT";
            case "bigint" -> type.contains("unsigned") ? "DECIMAL(20, 0)" : "BIGINT";
            case "decimal" ->
                Integer.parseInt(arguments.replaceAll("^\\(|,.*", "")) > 38 ? "STRING" : "DECIMAL" + arguments;
            case "float" -> "FLOAT";
            case "double" -> "DOUBLE";
            case "date" -> "DATE";
            case "time" -> "TIME(3)";
            case "datetime" -> "TIMESTAMP(6)";
            case "timestamp" -> "TIMESTAMP_LTZ(6)";
            case "bit", "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> "BYTES";
            default -> "STRING";
        };
    }
}
