package dev.tailrace.connector.mysql;

import dev.tailrace.connector.change.Op;
import dev.tailrace.connector.change.Origin;
import dev.tailrace.connector.mysql.report.CaptureReporter;
import dev.tailrace.connector.mysql.schema.TableSchema;
import dev.tailrace.connector.mysql.value.Conversions;
import dev.tailrace.problem.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Converts the changes of rows under one schema, and sends them into the job. */
final class Emitter {
    private final TableSchema schema;
    private final int[] columns;
    private final Conversions.Conversion[] conversions;
    private final int[] key;
    private final BitSet wanted = new BitSet();
    private final RowFormat.Writer writer;
    private final CaptureReporter reporter;

    Emitter(
            TableSchema schema,
            RowFormat format,
            RowFormat.Writer writer,
            Conversions values,
            CaptureReporter reporter) {
        RowType type = format.rowType(schema);
        this.schema = schema;
        this.columns = positions(type.getFieldNames(), schema);
        this.conversions = IntStream.range(0, columns.length)
                .mapToObj(field -> values.of(schema.columns().get(columns[field]), type.getTypeAt(field)))
                .toArray(Conversions.Conversion[]::new);
        this.key = format.declaredKey().isEmpty() ? schema.keyPositions() : positions(format.declaredKey(), schema);
        this.writer = writer;
        this.reporter = reporter;
        IntStream.concat(IntStream.of(columns), IntStream.of(schema.keyPositions()))
                .forEach(wanted::set);
    }

    @SuppressWarnings("ReferenceEquality") // Equal ones are nearly always the same, and this runs for every event.
    boolean isFor(TableSchema other) {
        return schema == other || schema.equals(other);
    }

    /** The columns that rows must have values for. */
    BitSet wanted() {
        return wanted;
    }

    /** Nothing is sent unless both sides can be converted. */
    void emit(Object @Nullable [] before, Object @Nullable [] after, Origin origin, SourceOutput<RowData> output) {
        GenericRowData old = before == null ? null : convert(before);
        GenericRowData next = after == null ? null : convert(after);
        if (before != null && after != null && !hasSameKey(before, after)) {
            write(old, null, origin, output);
            write(null, next, origin, output);
        } else if (before != null || after != null) {
            write(old, next, origin, output);
        }
    }

    private void write(
            @Nullable GenericRowData before,
            @Nullable GenericRowData after,
            Origin origin,
            SourceOutput<RowData> output) {
        reporter.count(Op.of(before != null, after != null, origin.snapshot()));

        try {
            writer.write(before, after, origin, output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private GenericRowData convert(Object[] values) {
        GenericRowData row = new GenericRowData(columns.length);
        for (int field = 0; field < columns.length; field++) {
            row.setField(field, conversions[field].apply(values[columns[field]]));
        }
        return row;
    }

    /** By bytes, as Kafka and Flink see it: 'oslo' and 'Oslo' are two keys there. */
    private boolean hasSameKey(Object[] before, Object[] after) {
        for (int column : key) {
            if (!Objects.deepEquals(before[column], after[column])) {
                return false;
            }
        }
        return true;
    }

    private static int[] positions(List<String> names, TableSchema schema) {
        return names.stream()
                .mapToInt(name -> {
                    if (schema.indexOf(name) < 0) {
                        throw ErrorCode.TABLE_CHANGED.needingRepair(
                                "the script reads column `%s`, which the table's rows do not have at this place in the binlog"
                                        .formatted(name),
                                repair -> "remove it from the script, or " + repair);
                    }
                    return schema.indexOf(name);
                })
                .toArray();
    }
}
