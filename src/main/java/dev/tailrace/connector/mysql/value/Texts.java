package dev.tailrace.connector.mysql.value;

import com.esri.core.geometry.ogc.OGCGeometry;
import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import dev.tailrace.connector.mysql.schema.Column;
import dev.tailrace.connector.mysql.schema.ColumnType;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** A column's values as strings. */
record Texts(Column column, Function<Column, LongFunction<StringData>> labels) {
    private static final int SRID_BYTES = 4;

    UnaryOperator<Object> conversion(Function<Object, TimestampData> wallClock) {
        ColumnType type = column.type();
        return switch (type.kind()) {
            case TEXT, JSON -> value -> StringData.fromBytes((byte[]) value);
            case BYTES ->
                value -> {
                    Conversions.require(Utf8.isWellFormed((byte[]) value));
                    return StringData.fromBytes((byte[]) value);
                };
            case ENUM, SET -> {
                LongFunction<StringData> label = labels.apply(column);
                yield value -> label.apply((Long) value);
            }
            case INTEGER, BIT, YEAR, DECIMAL, FLOAT, DOUBLE ->
                text(value -> Numbers.decimal(type, value).toPlainString());
            case DATE -> text(value -> LocalDate.ofEpochDay((Integer) value).toString());
            case DATETIME, TIMESTAMP -> text(value -> Temporals.dateTimeText(wallClock.apply(value), type.scale()));
            case TIME -> text(value -> Temporals.timeText((Long) value, type.scale()));
            case GEOMETRY -> text(value -> geoJson((byte[]) value));
        };
    }

    /** A SET as an array. Its members cannot hold a comma. */
    UnaryOperator<Object> members() {
        LongFunction<StringData> label = labels.apply(column);
        return value -> new GenericArrayData(
                (Long) value == 0
                        ? new Object[0]
                        : Splitter.on(',')
                                .splitToStream(label.apply((Long) value).toString())
                                .map(StringData::fromString)
                                .toArray());
    }

    /** GeoJSON with the SRID, which scripts for the stock connector expect of geometry as a STRING. */
    private static String geoJson(byte[] stored) {
        String shape = OGCGeometry.fromBinary(ByteBuffer.wrap(Arrays.copyOfRange(stored, SRID_BYTES, stored.length)))
                .asGeoJson()
                .replaceAll(",\"crs\":(null|\\{.*?}})", "");
        return shape.substring(0, shape.length() - 1) + ",\"srid\":" + Bytes.littleEndian(stored, 0, SRID_BYTES) + "}";
    }

    private static UnaryOperator<Object> text(Function<Object, String> print) {
        return value -> StringData.fromString(print.apply(value));
    }
}
