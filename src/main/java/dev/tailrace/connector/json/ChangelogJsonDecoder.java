package dev.tailrace.connector.json;

import static java.util.stream.Collectors.toMap;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads {@code changelog-json}. A message is used whole or not at all: no field is nulled to get past an error. */
final class ChangelogJsonDecoder implements DeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;
    private static final Map<StringData, RowKind> KINDS =
            Stream.of(RowKind.values()).collect(toMap(kind -> StringData.fromString(kind.shortString()), kind -> kind));

    private final JsonParserRowDataDeserializationSchema envelope;
    private final TypeInformation<RowData> producedType;
    private final int arity;
    private final boolean skipUnreadable;

    ChangelogJsonDecoder(
            RowType type, TypeInformation<RowData> producedType, TimestampFormat timestamps, boolean skipUnreadable) {
        RowType envelopeType =
                RowType.of(new LogicalType[] {type.copy(true), VarCharType.STRING_TYPE}, new String[] {"data", "op"});
        this.envelope =
                new JsonParserRowDataDeserializationSchema(envelopeType, producedType, false, false, timestamps);
        this.producedType = producedType;
        this.arity = type.getFieldCount();
        this.skipUnreadable = skipUnreadable;
    }

    @Override
    public void open(InitializationContext context) throws Exception {
        envelope.open(context);
    }

    @Override
    public @Nullable RowData deserialize(byte @Nullable [] message) {
        try {
            List<RowData> parsed = new ArrayList<>(1);
            envelope.deserialize(message, new ListCollector<>(parsed));
            // A tombstone only serves compaction.
            return parsed.isEmpty() ? null : unwrap(parsed);
        } catch (IOException e) {
            if (skipUnreadable) {
                return null;
            }
            throw new Problem(
                            ErrorCode.RECORD_UNREADABLE,
                            "a message is not changelog-json of the declared columns: " + Causes.rootMessage(e),
                            "correct the table's format or columns, or set 'changelog-json.ignore-parse-errors' = 'true'")
                    .toException();
        }
    }

    private RowData unwrap(List<RowData> parsed) throws IOException {
        RowData message = parsed.get(0);
        RowKind kind = message == null || message.isNullAt(1) ? null : KINDS.get(message.getString(1));
        if (kind == null || parsed.size() > 1 || message.isNullAt(0)) {
            throw new IOException("needed one object with `data`, and an `op` of +I, -U, +U or -D");
        }
        RowData row = message.getRow(0, arity);
        row.setRowKind(kind);
        return row;
    }

    @Override
    public boolean isEndOfStream(RowData next) {
        return false;
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return producedType;
    }
}
