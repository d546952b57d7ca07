package dev.tailrace.connector.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.tailrace.connector.change.Op;
import dev.tailrace.connector.change.Origin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Writes the messages of one row type. It reuses its buffers, so it belongs to one thread. */
public final class MessageWriter {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .rootValueSeparator((String) null)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();
    private static final SerializedString DATA = new SerializedString("data");
    private static final SerializedString BEFORE = new SerializedString("before");
    private static final SerializedString AFTER = new SerializedString("after");
    private static final SerializedString OP = new SerializedString("op");
    private static final SerializedString TS_MS = new SerializedString("ts_ms");
    private static final SerializedString SOURCE = new SerializedString("source");

    private final ByteArrayBuilder bytes = new ByteArrayBuilder(8192);
    private final JsonGenerator json;
    private final ValueWriter row;
    private @Nullable Origin lastOrigin;
    private @Nullable SerializedString lastSource;

    public MessageWriter(RowType type, JsonOptions options) {
        this(type, IntStream.range(0, type.getFieldCount()).toArray(), options);
    }

    /** A writer of only some of the type's fields, as for a key. */
    public MessageWriter(RowType type, int[] fields, JsonOptions options) {
        ValueWriter columns = new ValueWriters(options).fields(type, fields);
        this.row = (out, value) -> {
            if (value instanceof JsonRow encoded) {
                out.writeRawValue(encoded.json());
            } else {
                columns.write(out, value);
            }
        };
        try {
            this.json = FACTORY.createGenerator(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The row as one object. */
    public byte[] plain(Object data) throws IOException {
        row.write(json, data);
        return take();
    }

    /** {@code changelog-json}. */
    public byte[] changelog(Object data, RowKind kind) throws IOException {
        json.writeStartObject();
        json.writeFieldName(DATA);
        row.write(json, data);
        json.writeFieldName(OP);
        json.writeString(kind.shortString());
        json.writeEndObject();
        return take();
    }

    /** {@code debezium-json} as Flink writes it, in which an update is a delete and a create. */
    public byte[] debezium(RowData data) throws IOException {
        boolean added = RowDataUtil.isAccumulateMsg(data);
        startEnvelope(added ? null : data, added ? data : null, false);
        json.writeEndObject();
        return take();
    }

    /** {@code debezium-json} with the full envelope. */
    public byte[] envelope(@Nullable Object before, @Nullable Object after, @Nullable Origin origin)
            throws IOException {
        SerializedString source = origin != null && origin.equals(lastOrigin) ? sharedSource(origin) : null;
        lastOrigin = origin;
        lastSource = source;
        startEnvelope(before, after, origin != null && origin.snapshot());
        json.writeFieldName(TS_MS);
        json.writeNumber(System.currentTimeMillis());
        json.writeFieldName(SOURCE);
        if (source != null) {
            json.writeRawValue(source);
        } else if (origin != null) {
            writeSource(origin);
        } else {
            json.writeNull();
        }
        json.writeEndObject();
        return take();
    }

    private void startEnvelope(@Nullable Object before, @Nullable Object after, boolean snapshot) throws IOException {
        json.writeStartObject();
        json.writeFieldName(BEFORE);
        row.writeNullable(json, before);
        json.writeFieldName(AFTER);
        row.writeNullable(json, after);
        json.writeFieldName(OP);
        json.writeString(Op.of(before != null, after != null, snapshot).code());
    }

    /** The rows of one binlog event or one chunk share their origin, so its JSON is kept from the second on. */
    private SerializedString sharedSource(Origin origin) throws IOException {
        if (lastSource != null) {
            return lastSource;
        }
        writeSource(origin);
        return new SerializedString(new String(take(), UTF_8));
    }

    private void writeSource(Origin origin) throws IOException {
        json.writeStartObject();
        json.writeStringField("db", origin.database());
        json.writeStringField("table", origin.table());
        json.writeNumberField("ts_ms", origin.epochMillis());
        json.writeStringField("file", origin.file());
        json.writeNumberField("pos", origin.position());
        json.writeStringField("gtid", origin.gtid());
        json.writeEndObject();
    }

    private byte[] take() throws IOException {
        json.flush();
        byte[] message = bytes.toByteArray();
        bytes.reset();
        return message;
    }
}
