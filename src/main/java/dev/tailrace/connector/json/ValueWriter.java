package dev.tailrace.connector.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes a value that is not null, given in Flink's internal form. */
@FunctionalInterface
interface ValueWriter {
    void write(JsonGenerator json, Object value) throws IOException;

    default void writeNullable(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else {
            write(json, value);
        }
    }
}
