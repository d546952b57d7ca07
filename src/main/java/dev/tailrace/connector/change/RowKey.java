package dev.tailrace.connector.change;

import java.io.Serializable;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Some columns of a row type. */
public final class RowKey implements Serializable {
    private static final long serialVersionUID = 1L;

    private final RowData.FieldGetter[] columns;

    public RowKey(RowType type, int[] positions) {
        this.columns = IntStream.of(positions)
                .mapToObj(column ->
                        RowData.createFieldGetter(type.getTypeAt(column).copy(true), column))
                .toArray(RowData.FieldGetter[]::new);
    }

    public boolean isEmpty() {
        return columns.length == 0;
    }

    public boolean isSame(RowData left, RowData right) {
        for (RowData.FieldGetter column : columns) {
            if (!Objects.deepEquals(column.getFieldOrNull(left), column.getFieldOrNull(right))) {
                return false;
            }
        }
        return true;
    }
}
