package dev.tailrace.connector.lookup;

import static java.util.stream.Collectors.joining;

import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.connector.mysql.value.SelectedValues;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;

/** Reads the declared columns of a table or view from the text that MySQL shows for them, exactly or not at all. */
public final class LookupColumns {
    private final String table;
    private final RowType type;
    private final ZoneId zone;
    private final List<Column> columns = new ArrayList<>();
    private final List<Conversions.Conversion> conversions = new ArrayList<>();

    /** Throws if a column is missing, or cannot be read as it is declared. */
    public LookupColumns(Connection connection, String table, RowType type, ZoneId zone) throws SQLException {
        this.table = table;
        this.type = type;
        this.zone = zone;
        List<List<String>> stored = Queries.rows(connection, "SHOW COLUMNS FROM " + Queries.quote(table));
        Conversions rules = new Conversions(zone, column -> {
            throw new IllegalStateException("members are selected as text");
        });
        for (RowType.RowField field : type.getFields()) {
            ColumnType found = stored.stream()
                    .filter(column -> column.get(0).equalsIgnoreCase(field.getName()))
                    .map(column -> ColumnType.listed(column.get(1)))
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.TABLE_MISMATCH.failure(
                            "column `%s` is not in MySQL table %s".formatted(field.getName(), table),
                            "remove it, or add the column"));
            boolean hasMembers = found.kind() == ColumnType.Kind.ENUM || found.kind() == ColumnType.Kind.SET;
            Column column = new Column(
                    field.getName(),
                    hasMembers ? ColumnType.of(ColumnType.Kind.TEXT, Integer.MAX_VALUE, 0, false) : found);
            columns.add(column);
            conversions.add(rules.of(column, field.getType()));
        }
    }

    /** As bytes, so that no option of the driver changes them. */
    String selectList() {
        return columns.stream()
                .map(column -> (column.type().kind() == ColumnType.Kind.TEXT
                                ? "CAST(CONVERT(%s USING utf8mb4) AS BINARY)"
                                : "CAST(%s AS BINARY)")
                        .formatted(SelectedValues.expression(column)))
                .collect(joining(", "));
    }

    /** The session is in UTC, and a TIMESTAMP is read in the job's zone. */
    RowData inSessionZone(List<Integer> key, RowData values) {
        GenericRowData sent = new GenericRowData(key.size());
        for (int place = 0; place < key.size(); place++) {
            Object value = RowData.createFieldGetter(
                            type.getTypeAt(key.get(place)).copy(true), place)
                    .getFieldOrNull(values);
            sent.setField(
                    place,
                    value instanceof TimestampData time
                                    && columns.get(key.get(place)).type().kind() == ColumnType.Kind.TIMESTAMP
                            ? TimestampData.fromInstant(
                                    time.toLocalDateTime().atZone(zone).toInstant())
                            : value);
        }
        return sent;
    }

    RowData read(ResultSet found) throws SQLException {
        GenericRowData row = new GenericRowData(columns.size());
        for (int field = 0; field < columns.size(); field++) {
            byte[] text = found.getBytes(field + 1);
            try {
                row.setField(
                        field,
                        conversions
                                .get(field)
                                .apply(
                                        text == null
                                                ? null
                                                : SelectedValues.parse(
                                                        columns.get(field).type(), text)));
            } catch (ProblemException misfit) {
                throw ErrorCode.VALUE_DOES_NOT_FIT.failure(
                        "in the looked-up table %s, %s"
                                .formatted(table, misfit.gravest().message()),
                        "correct the row, then resume");
            }
        }
        return row;
    }
}
