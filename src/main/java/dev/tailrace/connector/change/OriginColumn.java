package dev.tailrace.connector.change;

import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * An origin as a column, in which it travels from the source to the sinks that publish it. The rows of one event share
 * their origin, so the last conversion is kept. It belongs to one thread.
 */
public final class OriginColumn {
    public static final String NAME = "$origin";
    public static final RowType TYPE = RowType.of(
            VarCharType.STRING_TYPE,
            VarCharType.STRING_TYPE,
            new BooleanType(),
            new BigIntType(),
            VarCharType.STRING_TYPE,
            new BigIntType(),
            VarCharType.STRING_TYPE);

    private @Nullable Origin origin;
    private @Nullable RowData value;

    public RowData valueOf(Origin next) {
        if (value == null || !next.equals(origin)) {
            origin = next;
            value = GenericRowData.of(
                    StringData.fromString(next.database()),
                    StringData.fromString(next.table()),
                    next.snapshot(),
                    next.epochMillis(),
                    StringData.fromString(next.file()),
                    next.position(),
                    StringData.fromString(next.gtid()));
        }
        return value;
    }

    /** Reads a row's last column. */
    public Origin in(RowData row) {
        RowData next = row.getRow(row.getArity() - 1, TYPE.getFieldCount());
        // Behind a shuffle the value is binary, and its bytes are reused.
        if (origin == null || !(next instanceof GenericRowData && next.equals(value))) {
            value = next;
            origin = new Origin(
                    next.getString(0).toString(),
                    next.getString(1).toString(),
                    next.getBoolean(2),
                    next.getLong(3),
                    next.getString(4).toString(),
                    next.getLong(5),
                    next.isNullAt(6) ? null : next.getString(6).toString());
        }
        return origin;
    }

    public static RowType behind(RowType row) {
        return new RowType(Stream.concat(row.getFields().stream(), Stream.of(new RowType.RowField(NAME, TYPE)))
                .toList());
    }
}
