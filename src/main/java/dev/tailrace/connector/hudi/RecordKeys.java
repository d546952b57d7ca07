package dev.tailrace.connector.hudi;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.tailrace.problem.ErrorCode;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.apache.flink.types.RowKind;

/** Hudi's record key: one column's text, or {@code a:1,b:x}. A delete in the log holds nothing else, so it is read back too. */
final class RecordKeys {
    private static final String EMPTY = "__empty__";

    private record Part(String name, int position, LogicalType type, RowData.FieldGetter getter) {}

    private final int columns;
    private final List<Part> parts;

    RecordKeys(RowType type, List<String> key) {
        columns = type.getFieldCount();
        parts = key.stream()
                .map(name -> {
                    int position = type.getFieldIndex(name);
                    LogicalType column = type.getTypeAt(position);
                    HudiOptions.require(
                            !column.is(LogicalTypeFamily.CONSTRUCTED),
                            "the key column `%s` must be of a simple type".formatted(name));
                    return new Part(name, position, column, RowData.createFieldGetter(column.copy(true), position));
                })
                .toList();
    }

    /** The text of each key column. */
    List<String> values(RowData row) {
        List<String> values = new ArrayList<>(parts.size());
        for (Part part : parts) {
            Object value = part.getter().getFieldOrNull(row);
            String text = value == null ? EMPTY : text(part.type(), value);
            if (text.equals(EMPTY)
                    || (parts.size() > 1
                            && parts.stream().anyMatch(other -> text.contains("," + other.name() + ":")))) {
                throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                        "the key column `%s` is NULL, or holds text that has a meaning in Hudi's record keys"
                                .formatted(part.name()),
                        "replace such values in the query");
            }
            values.add(text.isEmpty() ? EMPTY : text);
        }
        return values;
    }

    String join(List<String> values) {
        return parts.size() == 1
                ? values.get(0)
                : Streams.zip(parts.stream(), values.stream(), (part, value) -> part.name() + ":" + value)
                        .collect(joining(","));
    }

    /** A delete that has only its key columns. */
    GenericRowData deleteOf(String key) {
        GenericRowData row = new GenericRowData(RowKind.DELETE, columns);
        String rest = "," + key;
        for (Part part : Lists.reverse(parts)) {
            String label = "," + part.name() + ":";
            int start = rest.lastIndexOf(label);
            boolean bare = parts.size() == 1;
            String text = bare ? key : rest.substring(start + label.length());
            row.setField(part.position(), value(part.type(), text.equals(EMPTY) ? "" : text));
            rest = bare ? rest : rest.substring(0, start);
        }
        return row;
    }

    private static String text(LogicalType type, Object value) {
        return switch (type.getTypeRoot()) {
            case BINARY, VARBINARY -> HexFormat.of().formatHex((byte[]) value);
            case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
            default -> value.toString();
        };
    }

    private static Object value(LogicalType type, String text) {
        return switch (type.getTypeRoot()) {
            case BINARY, VARBINARY -> HexFormat.of().parseHex(text);
            case DATE -> (int) LocalDate.parse(text).toEpochDay();
            case TIME_WITHOUT_TIME_ZONE -> Integer.valueOf(text);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                TimestampData.fromLocalDateTime(LocalDateTime.parse(text));
            case DECIMAL ->
                DecimalData.fromBigDecimal(
                        new BigDecimal(text), LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
            default ->
                PartitionPathUtils.convertStringToInternalValue(text, TypeConversions.fromLogicalToDataType(type));
        };
    }
}
