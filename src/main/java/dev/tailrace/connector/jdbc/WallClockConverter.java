package dev.tailrace.connector.jdbc;

import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.flink.connector.jdbc.mysql.database.dialect.MySQLDialectConverter;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The stock converter passes dates and times through the JVM's zone, where some of them do not exist. */
public final class WallClockConverter extends MySQLDialectConverter {
    private static final long serialVersionUID = 1L;

    public WallClockConverter(RowType type) {
        super(type);
    }

    @Override
    protected JdbcSerializationConverter createExternalConverter(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case DATE ->
                (row, index, statement) -> statement.setString(
                        index, LocalDate.ofEpochDay(row.getInt(index)).toString());
            case TIME_WITHOUT_TIME_ZONE ->
                (row, index, statement) ->
                        statement.setObject(index, LocalTime.ofNanoOfDay(row.getInt(index) * 1_000_000L));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> {
                int precision = LogicalTypeChecks.getPrecision(type);
                yield (row, index, statement) -> statement.setObject(
                        index, row.getTimestamp(index, precision).toLocalDateTime());
            }
            default -> super.createExternalConverter(type);
        };
    }
}
