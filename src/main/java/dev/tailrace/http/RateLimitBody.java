package dev.tailrace.http;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Optional;

/** The body of {@code PUT /pipeline/rate-limit}. */
final class RateLimitBody {
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private RateLimitBody() {}

    /** Zero for no limit; empty if the body is neither that nor a limit. */
    static Optional<Long> read(byte[] body) {
        try {
            JsonNode json = JSON.readTree(body);
            JsonNode rate = json.isNull() ? json : json.path("rowsPerSecond");
            boolean valid =
                    rate.isNull() || (rate.canConvertToExactIntegral() && rate.canConvertToLong() && rate.asLong() > 0);
            return valid ? Optional.of(rate.asLong()) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
