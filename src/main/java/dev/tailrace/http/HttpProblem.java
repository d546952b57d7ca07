package dev.tailrace.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tailrace.problem.ErrorCode;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** An error as RFC 9457 has it, with our code and fix. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record HttpProblem(
        String title, int status, String detail, @Nullable ErrorCode code, String fix) {
    static final String MEDIA_TYPE = "application/problem+json";

    static HttpProblem of(Response.StatusType status, String detail, @Nullable ErrorCode code, String fix) {
        return new HttpProblem(status.getReasonPhrase(), status.getStatusCode(), detail, code, fix);
    }

    Response toResponse() {
        return Response.status(status).type(MEDIA_TYPE).entity(this).build();
    }
}
