package dev.tailrace.connector.lake;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

/** Flink's types as a metastore names them. */
public final class HiveTypes {
    private HiveTypes() {}

    public static List<FieldSchema> columns(RowType type, Predicate<String> wanted) {
        return type.getFields().stream()
                .filter(field -> wanted.test(field.getName()))
                .map(field -> new FieldSchema(field.getName().toLowerCase(Locale.ROOT), nameOf(field.getType()), null))
                .toList();
    }

    /** In this order. */
    public static List<FieldSchema> columns(RowType type, List<String> names) {
        return names.stream()
                .flatMap(name -> columns(type, name::equals).stream())
                .toList();
    }

    public static String nameOf(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DATE, DECIMAL ->
                type.copy(true).asSummaryString().toLowerCase(Locale.ROOT).replace(" ", "");
            case CHAR, VARCHAR -> "string";
            case BINARY, VARBINARY -> "binary";
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "timestamp";
            case TIME_WITHOUT_TIME_ZONE -> "int";
            case ARRAY -> "array<" + nameOf(type.getChildren().get(0)) + ">";
            case MAP -> type.getChildren().stream().map(HiveTypes::nameOf).collect(joining(",", "map<", ">"));
            case ROW ->
                columns((RowType) type, name -> true).stream()
                        .map(field -> field.getName() + ":" + field.getType())
                        .collect(joining(",", "struct<", ">"));
            default -> throw new ValidationException("a lake table cannot hold the type " + type.asSummaryString());
        };
    }

    /** In Flink's SQL. */
    public static String toFlink(String hiveType) {
        return hiveType.replaceAll("(\\w+):", "`$1` ")
                .replaceAll("\\bstruct<", "ROW<")
                .replaceAll("\\bbinary\\b(?!`)", "BYTES")
                .replaceAll("\\btimestamp\\b(?!`)", "TIMESTAMP(9)");
    }
}
