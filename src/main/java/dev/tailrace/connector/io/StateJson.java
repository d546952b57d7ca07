package dev.tailrace.connector.io;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import java.io.IOException;

/** Records as text, for state that has room only for strings. */
public final class StateJson {
    private static final ObjectMapper JSON =
            JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

    private StateJson() {}

    public static String write(Object value) {
        return JSON.valueToTree(value).toString();
    }

    public static <T> T read(String json, Class<T> type) {
        try {
            return JSON.readValue(json, type);
        } catch (IOException e) {
            throw ErrorCode.STATE_DAMAGED.failure(
                    "the saved " + type.getSimpleName() + " cannot be read", Fixes.START_AGAIN);
        }
    }
}
