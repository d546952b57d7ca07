package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Ints;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Some of a target's columns, as the parameters of a statement. Each is named {@code p} and its position. */
final class Parameters {
    static final String PREFIX = "p";

    private final List<Integer> positions;
    private final RowType type;
    private final ProjectedRowData projected;
    private final JdbcDialectConverter converter;
    private final RowDataSerializer serializer;

    Parameters(Target target, List<Integer> positions) {
        this.positions = positions;
        this.type = (RowType) Projection.of(Ints.toArray(positions)).project(target.type());
        this.projected = ProjectedRowData.from(Ints.toArray(positions));
        this.converter = new WallClockConverter(type);
        this.serializer = new RowDataSerializer(type);
    }

    static Parameters all(Target target) {
        return new Parameters(
                target,
                IntStream.range(0, target.type().getFieldCount()).boxed().toList());
    }

    List<Integer> positions() {
        return positions;
    }

    RowType type() {
        return type;
    }

    /** As in {@code :p0, :p1}. */
    String list() {
        return positions.stream().map(position -> ":" + PREFIX + position).collect(joining(", "));
    }

    /** Returns how many rows the statement found for each of these. */
    int[] run(Connection connection, String sql, Iterable<RowData> rows) throws SQLException {
        String[] names = positions.stream().map(position -> PREFIX + position).toArray(String[]::new);
        try (FieldNamedPreparedStatement statement =
                FieldNamedPreparedStatement.prepareStatement(connection, sql, names)) {
            for (RowData row : rows) {
                converter.toExternal(projected.replaceRow(row), statement);
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    /** The same text for the same values, whatever the kind of the change. */
    String encode(RowData row) {
        BinaryRowData values = serializer.toBinaryRow(projected.replaceRow(row)).copy();
        values.setRowKind(RowKind.INSERT);
        return Base64.getEncoder()
                .encodeToString(BinarySegmentUtils.copyToBytes(
                        values.getSegments(), values.getOffset(), values.getSizeInBytes()));
    }

    /**
     * Asks about several rows in one statement.
     *
     * @param select makes one row's SELECT from the row's index and the prefix of its parameters
     */
    List<List<String>> ask(Connection connection, List<String> encoded, BiFunction<Integer, String, String> select)
            throws SQLException {
        List<String> selects = new ArrayList<>();
        List<String> names = new ArrayList<>();
        List<LogicalType> types = new ArrayList<>();
        RowData values = new GenericRowData(0);
        for (String row : encoded) {
            String prefix = PREFIX + selects.size() + "_";
            selects.add(select.apply(selects.size(), prefix));
            positions.forEach(position -> names.add(prefix + position));
            types.addAll(type.getChildren());
            values = new JoinedRowData(values, decode(row));
        }
        try (FieldNamedPreparedStatement statement = FieldNamedPreparedStatement.prepareStatement(
                connection, String.join(" UNION ALL ", selects), names.toArray(String[]::new))) {
            new WallClockConverter(RowType.of(types.toArray(LogicalType[]::new))).toExternal(values, statement);
            return JdbcCalls.rowsOf(statement.executeQuery());
        }
    }

    private RowData decode(String encoded) {
        byte[] bytes = Base64.getDecoder().decode(encoded);
        BinaryRowData row = new BinaryRowData(positions.size());
        row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
        return row;
    }
}
