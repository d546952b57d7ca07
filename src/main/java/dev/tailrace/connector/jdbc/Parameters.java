package dev.tailrace.connector.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.connector.jdbc.statement.FieldNamedPreparedStatement;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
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
    private final List<RowData.FieldGetter> getters;

    Parameters(Target target, List<Integer> positions) {
        this.positions = positions;
        this.type = (RowType) Projection.of(Ints.toArray(positions)).project(target.type());
        this.projected = ProjectedRowData.from(Ints.toArray(positions));
        this.converter = new WallClockConverter(type);
        this.serializer = new RowDataSerializer(type);
        this.getters = IntStream.range(0, positions.size())
                .mapToObj(
                        field -> RowData.createFieldGetter(type.getTypeAt(field).copy(true), field))
                .toList();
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

    /** What the parameters of one row start with, in a statement that has several rows. */
    static String prefixOf(int row) {
        return PREFIX + row + "_";
    }

    /** Returns how many rows the statement found for each of these. */
    int[] run(Connection connection, String sql, List<RowData> rows) throws SQLException {
        return execute(
                connection,
                sql,
                namesWith(PREFIX).toArray(String[]::new),
                converter,
                Lists.transform(rows, projected::replaceRow));
    }

    /** For a statement with the parameters of a whole group. The groups are of one size. */
    void runInGroups(Connection connection, String sql, List<List<RowData>> groups) throws SQLException {
        if (groups.isEmpty()) {
            return;
        }
        int size = groups.get(0).size();
        execute(
                connection,
                sql,
                namesOf(size),
                converterOf(size),
                Lists.transform(groups, group -> inOneRow(Lists.transform(group, projected::replaceRow))));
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
        String sql = IntStream.range(0, encoded.size())
                .mapToObj(row -> select.apply(row, prefixOf(row)))
                .collect(joining(" UNION ALL "));
        try (FieldNamedPreparedStatement statement =
                FieldNamedPreparedStatement.prepareStatement(connection, sql, namesOf(encoded.size()))) {
            converterOf(encoded.size()).toExternal(inOneRow(Lists.transform(encoded, this::decode)), statement);
            return JdbcCalls.rowsOf(statement.executeQuery());
        }
    }

    private static int[] execute(
            Connection connection, String sql, String[] names, JdbcDialectConverter converter, List<RowData> rows)
            throws SQLException {
        try (FieldNamedPreparedStatement statement =
                FieldNamedPreparedStatement.prepareStatement(connection, sql, names)) {
            for (RowData row : rows) {
                converter.toExternal(row, statement);
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    private Stream<String> namesWith(String prefix) {
        return positions.stream().map(position -> prefix + position);
    }

    private String[] namesOf(int rows) {
        return IntStream.range(0, rows)
                .boxed()
                .flatMap(row -> namesWith(prefixOf(row)))
                .toArray(String[]::new);
    }

    private JdbcDialectConverter converterOf(int rows) {
        return new WallClockConverter(RowType.of(Collections.nCopies(rows, type.getChildren()).stream()
                .flatMap(List::stream)
                .toArray(LogicalType[]::new)));
    }

    private RowData inOneRow(List<RowData> rows) {
        GenericRowData all = new GenericRowData(rows.size() * getters.size());
        int field = 0;
        for (RowData row : rows) {
            for (RowData.FieldGetter getter : getters) {
                all.setField(field++, getter.getFieldOrNull(row));
            }
        }
        return all;
    }

    private RowData decode(String encoded) {
        byte[] bytes = Base64.getDecoder().decode(encoded);
        BinaryRowData row = new BinaryRowData(positions.size());
        row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
        return row;
    }
}
