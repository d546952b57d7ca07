package dev.tailrace.http;

import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.primitives.Ints;
import dev.tailrace.pipeline.Pipeline;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The results of a script's top-level SELECTs. */
@Path("/views")
@Produces(MediaType.APPLICATION_JSON)
public final class ViewsResource {
    /** The total counts all rows, also those beyond the limit. */
    public record View(List<RawValue> rows, int total) {}

    private final Pipeline pipeline;

    ViewsResource(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    @GET
    @Operation(summary = "The names of the live views")
    public List<String> names() {
        return pipeline.viewNames();
    }

    @GET
    @Path("{name}")
    @Operation(summary = "A live view's rows at the last checkpoint")
    public Response view(@PathParam("name") String name, @QueryParam("limit") @DefaultValue("") String limit) {
        Integer most = limit.isEmpty() ? Integer.valueOf(Integer.MAX_VALUE) : Ints.tryParse(limit);
        if (most == null || most < 0) {
            return HttpProblem.of(
                            Response.Status.BAD_REQUEST,
                            "limit is '%s'".formatted(limit),
                            null,
                            "give a number of rows, or leave it out for all")
                    .toResponse();
        }
        if (!names().contains(name)) {
            return HttpProblem.of(
                            Response.Status.NOT_FOUND,
                            "there is no view " + name,
                            null,
                            names().isEmpty()
                                    ? "add a top-level SELECT to the script"
                                    : "the views are " + String.join(", ", names()))
                    .toResponse();
        }
        List<String> rows = pipeline.view(name);
        return Response.ok(new View(rows.stream().limit(most).map(RawValue::new).toList(), rows.size()))
                .build();
    }
}
