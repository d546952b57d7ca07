package dev.tailrace.connector.mysql;
import org.apache.flink.types.RowKind;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.Origin;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.cdc.connectors.mysql.table.MySqlReadableMetadata;
import org.apache.flink.table.data.RowData;
import java.util.List;

/**
 * Rows of the columns that a script declares, with the metadata columns behind them.
 *
 * @param appendOnly whether every change is sent as an insert
 */
record DeclaredRows(RowType type, List<String> declaredKey, List<MySqlReadableMetadata> metadata, boolean appendOnly) implements RowFormat {
    @Override
    public List<String> declaredColumns() {
        return type.getFieldNames();
    }

    @Override
    public RowType rowType(TableSchema schema) {
        return type;
    }

    @Override
    public Writer writer(TableSchema schema) {
        return (before, after, origin, output) -> {
            if (before != null) {
                output.collect(finish(before, after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, origin));
            }
            if (after != null) {
                output.collect(finish(after, before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, origin));
            }
        };
    }

    private RowData finish(GenericRowData values, RowKind kind, Origin origin) {
        RowData row = metadata.isEmpty() ? values : new JoinedRowData(values, GenericRowData.of(metadata.stream().map(column -> read(column, kind, origin)).toArray()));
        row.setRowKind(appendOnly ? RowKind.INSERT : kind);
        return row;
    }

    private static Object read(MySqlReadableMetadata column, RowKind kind, Origin origin) {
        return switch (column) {
            case DATABASE_NAME -> StringData.fromString(origin.database());
            case TABLE_NAME -> StringData.fromString(origin.table());
            case OP_TS -> TimestampData.fromEpochMillis(origin.snapshot() ? 0 : origin.epochMillis());
            case ROW_KIND -> StringData.fromString(kind.shortString());
        };
    }
}
