package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.primitives.Ints;
import dev.tailrace.connector.store.StoreKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Turns some columns of a row into few bytes, and back. Equal rows give equal bytes, and no row's bytes begin with another's. */
final class RowCodec {
    private static final int ROOM_TO_GROW = 8;

    private final LogicalType[] types;
    private final int[] columns;
    private final boolean isKey;
    private final Output out = new Output(64, -1);
    private final Input in = new Input();
    private final @Nullable Nested[] nested;

    private record Nested(RowData.FieldGetter getter, TypeSerializer<Object> serializer) {}

    private RowCodec(RowType type, int[] columns, boolean isKey) {
        this.types = IntStream.of(columns).mapToObj(type::getTypeAt).toArray(LogicalType[]::new);
        this.columns = columns;
        this.isKey = isKey;
        this.nested = new Nested[columns.length];
    }

    static RowCodec of(RowType type) {
        return of(type, IntStream.range(0, type.getFieldCount()).boxed().toList());
    }

    static RowCodec of(RowType type, List<Integer> columns) {
        return new RowCodec(type, Ints.toArray(columns), false);
    }

    /** Takes the two zeros of floating point for one, as SQL does. */
    static RowCodec ofKey(RowType type, List<Integer> columns) {
        return new RowCodec(type, Ints.toArray(columns), true);
    }

    StoreKey key(RowData row) {
        return StoreKey.of(encode(row));
    }

    byte[] encode(RowData row) {
        write(row);
        return out.toBytes();
    }

    /** Into the same array if that is long enough, where bytes may be left behind the row's. */
    byte[] encodeOver(byte[] old, RowData row) {
        write(row);
        byte[] bytes = old.length < out.position() ? new byte[out.position() + ROOM_TO_GROW] : old;
        System.arraycopy(out.getBuffer(), 0, bytes, 0, out.position());
        return bytes;
    }

    /** Before each eight columns, a byte says which of them are NULL. */
    private void write(RowData row) {
        out.reset();
        int nulls = 0;
        for (int field = 0; field < types.length; field++) {
            if (field % Byte.SIZE == 0) {
                nulls = out.position();
                out.writeByte(0);
            }
            if (row.isNullAt(columns[field])) {
                out.getBuffer()[nulls] |= (byte) (1 << field % Byte.SIZE);
            } else {
                write(row, field);
            }
        }
    }

    GenericRowData decode(byte[] bytes) {
        return decode(bytes, 0, bytes.length);
    }

    /** The row's strings go on using the bytes. */
    GenericRowData decode(byte[] bytes, int offset, int length) {
        in.setBuffer(bytes, offset, length);
        GenericRowData row = new GenericRowData(types.length);
        int nulls = 0;
        for (int field = 0; field < types.length; field++) {
            nulls = field % Byte.SIZE == 0 ? in.readByte() : nulls >> 1;
            if ((nulls & 1) == 0) {
                row.setField(field, read(field));
            }
        }
        return row;
    }

    static void writeSized(Output out, byte[] bytes) {
        out.writeVarInt(bytes.length, true);
        out.writeBytes(bytes);
    }

    static void writeList(Output out, List<byte[]> rows) {
        out.writeVarInt(rows.size(), true);
        rows.forEach(row -> writeSized(out, row));
    }

    /** Empty if nothing was saved. */
    static List<byte[]> readList(@Nullable Input saved) {
        List<byte[]> rows = new ArrayList<>(1);
        if (saved != null) {
            for (int left = saved.readVarInt(true); left > 0; left--) {
                rows.add(readSized(saved));
            }
        }
        return rows;
    }

    static boolean removeFirst(List<byte[]> rows, byte[] row) {
        for (int place = 0; place < rows.size(); place++) {
            if (Arrays.equals(rows.get(place), row)) {
                rows.remove(place);
                return true;
            }
        }
        return false;
    }

    static byte[] readSized(Input in) {
        return in.readBytes(in.readVarInt(true));
    }

    private void write(RowData row, int field) {
        int column = columns[field];
        LogicalType type = types[field];
        switch (type.getTypeRoot()) {
            case BOOLEAN -> out.writeBoolean(row.getBoolean(column));
            case TINYINT -> out.writeByte(row.getByte(column));
            case SMALLINT -> out.writeShort(row.getShort(column));
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH ->
                out.writeVarInt(row.getInt(column), false);
            case BIGINT, INTERVAL_DAY_TIME -> out.writeVarLong(row.getLong(column), false);
            case FLOAT -> out.writeFloat(isKey ? row.getFloat(column) + 0f : row.getFloat(column));
            case DOUBLE -> out.writeDouble(isKey ? row.getDouble(column) + 0d : row.getDouble(column));
            case CHAR, VARCHAR -> writeSized(out, row.getString(column).toBytes());
            case BINARY, VARBINARY -> writeSized(out, row.getBinary(column));
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) type;
                DecimalData value = row.getDecimal(column, decimal.getPrecision(), decimal.getScale());
                if (DecimalData.isCompact(decimal.getPrecision())) {
                    out.writeVarLong(value.toUnscaledLong(), false);
                } else {
                    writeSized(out, value.toUnscaledBytes());
                }
            }
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
                int precision = LogicalTypeChecks.getPrecision(type);
                TimestampData value = row.getTimestamp(column, precision);
                out.writeVarLong(value.getMillisecond(), false);
                if (!TimestampData.isCompact(precision)) {
                    out.writeVarInt(value.getNanoOfMillisecond(), true);
                }
            }
            default -> writeNested(row, nested(field));
        }
    }

    private Object read(int field) {
        LogicalType type = types[field];
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> in.readBoolean();
            case TINYINT -> in.readByte();
            case SMALLINT -> in.readShort();
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH -> in.readVarInt(false);
            case BIGINT, INTERVAL_DAY_TIME -> in.readVarLong(false);
            case FLOAT -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case CHAR, VARCHAR -> {
                int length = in.readVarInt(true);
                in.skip(length);
                yield StringData.fromBytes(in.getBuffer(), in.position() - length, length);
            }
            case BINARY, VARBINARY -> readSized(in);
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) type;
                yield DecimalData.isCompact(decimal.getPrecision())
                        ? DecimalData.fromUnscaledLong(
                                in.readVarLong(false), decimal.getPrecision(), decimal.getScale())
                        : DecimalData.fromUnscaledBytes(readSized(in), decimal.getPrecision(), decimal.getScale());
            }
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                TimestampData.fromEpochMillis(
                        in.readVarLong(false),
                        TimestampData.isCompact(LogicalTypeChecks.getPrecision(type)) ? 0 : in.readVarInt(true));
            default -> readNested(nested(field));
        };
    }

    private void writeNested(RowData row, Nested field) {
        try {
            field.serializer().serialize(field.getter().getFieldOrNull(row), new DataOutputViewStreamWrapper(out));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Object readNested(Nested field) {
        try {
            return field.serializer().deserialize(new DataInputViewStreamWrapper(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Nested nested(int field) {
        Nested known = nested[field];
        if (known == null) {
            known = new Nested(
                    RowData.createFieldGetter(types[field], columns[field]), InternalSerializers.create(types[field]));
            nested[field] = known;
        }
        return known;
    }
}
