package dev.tailrace.connector.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the value at the parser's current token, which is not null, into Flink's internal form. */
@FunctionalInterface
interface ValueReader {
    Object read(JsonParser json) throws IOException;

    default @Nullable Object readNullable(JsonParser json) throws IOException {
        return json.currentToken() == JsonToken.VALUE_NULL ? null : read(json);
    }
}
