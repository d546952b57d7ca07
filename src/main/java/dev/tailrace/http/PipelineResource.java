package dev.tailrace.http;

import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.Status;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;

/** Status and control. */
@Path("/pipeline")
@Produces(MediaType.APPLICATION_JSON)
public final class PipelineResource {
    /** Where a savepoint was written. */
    public record Savepoint(String path) {}

    private final Pipeline pipeline;
    private final SlowCalls calls = new SlowCalls(Duration.ofSeconds(60));

    PipelineResource(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    @GET
    @Operation(summary = "State, error, position, lag, progress, counts and last checkpoint")
    public Status status() {
        return pipeline.status();
    }

    @POST
    @Path("pause")
    @Operation(summary = "Commits everything read, then disconnects from MySQL. Survives a restart")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Status.class)))
    @APIResponse(responseCode = "202", description = "Still under way; poll the Location")
    public CompletionStage<Response> pause() {
        return calls.answer(
                pipeline.pause().thenApply(status -> Response.ok(status).build()));
    }

    @POST
    @Path("resume")
    @Operation(summary = "Goes on after a pause, or tries again after a failure")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Status.class)))
    public CompletionStage<Response> resume() {
        return calls.answer(
                pipeline.resume().thenApply(status -> Response.ok(status).build()));
    }

    @POST
    @Path("savepoints")
    @Operation(summary = "Writes a self-contained copy of the state")
    @APIResponse(responseCode = "201", content = @Content(schema = @Schema(implementation = Savepoint.class)))
    @APIResponse(responseCode = "202", description = "Still under way; poll the Location")
    public CompletionStage<Response> savepoint() {
        return calls.answer(pipeline.savepoint()
                .thenApply(path -> Response.status(Response.Status.CREATED)
                        .entity(new Savepoint(path.toString()))
                        .build()));
    }

    @GET
    @Path("calls/{id}")
    @Operation(summary = "The answer of a call that needed more than 60 seconds, or 202 while it is under way")
    public CompletionStage<Response> call(@PathParam("id") String id) {
        return calls.poll(id);
    }
}
