package dev.tailrace.http;

import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.Status;
import dev.tailrace.reconcile.Reconciler;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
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
    private final Reconciler reconciler;
    private final SlowCalls calls = new SlowCalls(Duration.ofSeconds(60));

    PipelineResource(Pipeline pipeline, Reconciler reconciler) {
        this.pipeline = pipeline;
        this.reconciler = reconciler;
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
        return ok(pipeline.pause());
    }

    @POST
    @Path("resume")
    @Operation(summary = "Goes on after a pause, or tries again after a failure")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Status.class)))
    public CompletionStage<Response> resume() {
        return ok(pipeline.resume());
    }

    @POST
    @Path("savepoints")
    @Operation(summary = "Writes a self-contained copy of the state")
    @APIResponse(responseCode = "201", content = @Content(schema = @Schema(implementation = Savepoint.class)))
    @APIResponse(responseCode = "202", description = "Still under way; poll the Location")
    public CompletionStage<Response> savepoint() {
        return calls.answer(pipeline.savepoint()
                .thenApply(path -> Response.status(Response.Status.CREATED)
                        .entity(new Savepoint(path))
                        .build()));
    }

    @POST
    @Path("verify")
    @Operation(summary = "Compares the table with its topic, while writes go on")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Reconciler.Report.class)))
    @APIResponse(responseCode = "202", description = "Still under way; poll the Location")
    public CompletionStage<Response> verify() {
        return ok(reconciler.verify());
    }

    @POST
    @Path("repair")
    @Operation(summary = "Publishes what differs between the table and its topic, and carries on")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Reconciler.Report.class)))
    @APIResponse(responseCode = "202", description = "Still under way; poll the Location")
    public CompletionStage<Response> repair() {
        return ok(reconciler.repair());
    }

    /** The body is read whatever its type is said to be, since `curl -d` calls it a form. */
    @PUT
    @Path("rate-limit")
    @Operation(
            summary =
                    "Limits the rows read from MySQL: {\"rowsPerSecond\": n}, or null for no limit. Survives a restart")
    @APIResponse(responseCode = "200", content = @Content(schema = @Schema(implementation = Status.class)))
    public CompletionStage<Response> rateLimit(byte[] body) {
        return RateLimitBody.read(body)
                .map(rate -> ok(pipeline.limit(rate)))
                .orElseGet(() -> CompletableFuture.completedFuture(HttpProblem.of(
                                Response.Status.BAD_REQUEST,
                                "the body is not a rate limit",
                                null,
                                "send {\"rowsPerSecond\": 1000} with a whole number above zero, or {\"rowsPerSecond\": null} for no limit")
                        .toResponse()));
    }

    @GET
    @Path("calls/{id}")
    @Operation(summary = "The answer of a call that needed more than 60 seconds, or 202 while it is under way")
    public CompletionStage<Response> call(@PathParam("id") String id) {
        return calls.poll(id);
    }

    private CompletionStage<Response> ok(CompletableFuture<?> call) {
        return calls.answer(call.thenApply(answer -> Response.ok(answer).build()));
    }
}
