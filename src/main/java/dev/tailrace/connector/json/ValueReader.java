package dev.tailrace.connector.json;
import org.jspecify.annotations.Nullable;
import java.io.IOException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.JsonParser;

/** Reads the value at the parser's current token, which is not null, into Flink's internal form. */
@FunctionalInterface
interface ValueReader {
    Object read(JsonParser json) throws IOException;

    default @Nullable Object readNullable(JsonParser json) throws IOException {
        return json.currentToken() == JsonToken.VALUE_NULL ? null : read(json);
    }
}
