package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Puts Kafka Connect's schema around JSON. Dates and times stay text, as in every other format. */
public final class ConnectSchema {
    private static final byte[] END = {'}'};

    private final byte[] start;

    private ConnectSchema(ObjectNode schema) {
        this.start = ("{\"schema\":" + schema + ",\"payload\":").getBytes(UTF_8);
    }

    public static ConnectSchema ofKey(RowType key) {
        return new ConnectSchema(struct(key, "tailrace.Key").put("optional", false));
    }

    /** Debezium's transformations know an envelope by the end of its name. */
    public static ConnectSchema ofEnvelope(RowType row) {
        LogicalType text = VarCharType.STRING_TYPE;
        LogicalType number = new BigIntType();
        RowType source = RowType.of(
                new LogicalType[] {text, text, number, text, number, text},
                new String[] {"db", "table", "ts_ms", "file", "pos", "gtid"});
        ObjectNode envelope = struct(
                RowType.of(
                        new LogicalType[] {row, row, text, number, source},
                        new String[] {"before", "after", "op", "ts_ms", "source"}),
                "tailrace.Envelope");
        return new ConnectSchema(envelope.put("optional", false));
    }

    public byte[] around(byte[] payload) {
        return Bytes.concat(start, payload, END);
    }

    private static ObjectNode struct(RowType type, String name) {
        ObjectNode struct =
                JsonNodeFactory.instance.objectNode().put("type", "struct").put("name", name);
        ArrayNode fields = struct.putArray("fields");
        for (RowType.RowField field : type.getFields()) {
            fields.add(of(field).put("optional", field.getType().isNullable()).put("field", field.getName()));
        }
        return struct;
    }

    private static ObjectNode of(RowType.RowField field) {
        if (field.getType() instanceof RowType row) {
            return struct(row, field.getName().equals("source") ? "tailrace.Source" : "tailrace.Value");
        }
        ObjectNode schema = JsonNodeFactory.instance.objectNode();
        if (field.getType() instanceof DecimalType decimal) {
            schema.put("name", "org.apache.kafka.connect.data.Decimal")
                    .put("version", 1)
                    .putObject("parameters")
                    .put("scale", String.valueOf(decimal.getScale()));
        }
        return schema.put(
                "type",
                switch (field.getType().getTypeRoot()) {
                    case BIGINT -> "int64";
                    case FLOAT -> "float";
                    case DOUBLE -> "double";
                    case DECIMAL, VARBINARY -> "bytes";
                    default -> "string";
                });
    }
}
