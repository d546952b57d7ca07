package dev.tailrace.connector.json;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads an object into a row. */
final class RowReader implements ValueReader {
    private final RowType type;
    private final ValueReader[] readers;
    private final int extraFields;
    private final boolean requiresAllFields;
    private final String[] names;
    private final Map<String, Integer> positions;
    private final int[] required;

    RowReader(RowType type, ValueReader[] readers, int extraFields, boolean requiresAllFields) {
        this.type = type;
        this.readers = readers;
        this.extraFields = extraFields;
        this.requiresAllFields = requiresAllFields;
        // The parser interns its names too, so equal ones are found at once.
        this.names = type.getFieldNames().stream().map(String::intern).toArray(String[]::new);
        this.positions = IntStream.range(0, names.length).boxed().collect(toMap(index -> names[index], index -> index));
        this.required = IntStream.range(0, names.length)
                .filter(index -> !type.getTypeAt(index).isNullable())
                .toArray();
    }

    @Override
    public GenericRowData read(JsonParser json) throws IOException {
        return fill(new GenericRowData(readers.length + extraFields), json);
    }

    /** A field that the object does not have is as in the other row. */
    GenericRowData readChangesTo(GenericRowData other, JsonParser json) throws IOException {
        return fill(
                GenericRowData.of(IntStream.range(0, other.getArity())
                        .mapToObj(other::getField)
                        .toArray()),
                json);
    }

    private GenericRowData fill(GenericRowData row, JsonParser json) throws IOException {
        ValueReaders.expect(json, JsonToken.START_OBJECT);
        int found = 0;
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            // Fields mostly come in the declared order.
            int position = found < names.length && names[found].equals(name) ? found : positions.getOrDefault(name, -1);
            json.nextToken();
            if (position < 0) {
                json.skipChildren();
            } else {
                row.setField(position, field(json, position));
                found++;
            }
        }
        for (int position : required) {
            if (row.isNullAt(position)) {
                throw new UnreadableMessage("field `%s` is null or missing, and is declared NOT NULL or part of the key"
                        .formatted(names[position]));
            }
        }
        if (requiresAllFields && found < readers.length) {
            throw new UnreadableMessage("a declared field is missing");
        }
        return row;
    }

    private @Nullable Object field(JsonParser json, int position) throws IOException {
        try {
            return readers[position].readNullable(json);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | InputCoercionException e) {
            throw new UnreadableMessage("field `%s` does not hold a value of type %s"
                    .formatted(names[position], type.getTypeAt(position).asSummaryString()));
        }
    }
}
