package dev.tailrace.connector.lake;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.tailrace.problem.ErrorCode;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/** A row's partition as Hive names it: {@code day=2026-01-31/hour=7}. Flink's own would write a DATE as a number. */
public final class PartitionPaths implements Serializable {
    public static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final List<RowType.RowField> columns;
    private final RowData.FieldGetter[] getters;
    private final @Nullable Object[] lastValues;
    private @Nullable String lastPath;

    public PartitionPaths(RowType type, List<String> names) {
        this.type = type;
        columns = names.stream()
                .map(name -> type.getFields().get(type.getFieldIndex(name)))
                .toList();
        getters = columns.stream()
                .map(column ->
                        RowData.createFieldGetter(column.getType().copy(true), type.getFieldIndex(column.getName())))
                .toArray(RowData.FieldGetter[]::new);
        lastValues = new Object[columns.size()];
        for (RowType.RowField column : columns) {
            if (!column.getType().isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.INTEGER_NUMERIC)
                    && !column.getType().isAnyOf(LogicalTypeRoot.DATE, LogicalTypeRoot.BOOLEAN)) {
                throw new ValidationException(
                        "the partition column `%s` is a %s, and must be a string, an integer, a DATE or a BOOLEAN"
                                .formatted(column.getName(), column.getType().asSummaryString()));
            }
        }
    }

    /** Empty for a table with no partitions. */
    public String of(RowData row) {
        for (int index = 0; index < getters.length; index++) {
            Object value = getters[index].getFieldOrNull(row);
            if (!Objects.equals(value, lastValues[index])) {
                lastValues[index] = value instanceof BinaryStringData text ? text.copy() : value;
                lastPath = null;
            }
        }
        if (lastPath == null) {
            LinkedHashMap<String, String> spec = new LinkedHashMap<>();
            for (int index = 0; index < getters.length; index++) {
                spec.put(columns.get(index).getName(), text(columns.get(index).getType(), lastValues[index]));
            }
            lastPath = of(spec);
            if (!Charset.forName(System.getProperty("sun.jnu.encoding"))
                    .newEncoder()
                    .canEncode(lastPath)) {
                throw ErrorCode.SETTING_INVALID.failure(
                        "a partition's name has characters that this process cannot put in a file name",
                        "install the locale C.UTF-8");
            }
        }
        return lastPath;
    }

    /** A partition as this class would name it: {@code month=01} is {@code month=1} for an integer. */
    public String normalized(String partition) {
        GenericRowData row = new GenericRowData(type.getFieldCount());
        fill(row, partition);
        return of(row);
    }

    /** Gives a row a partition's values. */
    public void fill(GenericRowData row, String partition) {
        Map<String, String> values = valuesOf(partition);
        for (RowType.RowField column : columns) {
            String text = values.getOrDefault(column.getName(), NULL_VALUE);
            row.setField(
                    type.getFieldIndex(column.getName()),
                    text.equals(NULL_VALUE)
                            ? null
                            : PartitionPathUtils.convertStringToInternalValue(
                                    text, TypeConversions.fromLogicalToDataType(column.getType())));
        }
    }

    public static String of(Map<String, String> values) {
        return CharMatcher.is('/')
                .trimTrailingFrom(PartitionPathUtils.generatePartitionPath(new LinkedHashMap<>(
                        Maps.transformValues(values, value -> Strings.isNullOrEmpty(value) ? NULL_VALUE : value))));
    }

    public static Map<String, String> valuesOf(String partition) {
        return partition.isEmpty() ? Map.of() : PartitionPathUtils.extractPartitionSpecFromPath(new Path(partition));
    }

    private static String text(LogicalType type, @Nullable Object value) {
        if (value == null) {
            return NULL_VALUE;
        }
        return type.is(LogicalTypeRoot.DATE)
                ? LocalDate.ofEpochDay((Integer) value).toString()
                : value.toString();
    }
}
