package dev.tailrace.http;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.RejectedExecutionException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns every failure of a call into an {@link HttpProblem}. */
public final class ErrorAnswers {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorAnswers.class);

    @ServerExceptionMapper
    public Response refused(WebApplicationException failure, ContainerRequestContext request) {
        String call = request.getMethod() + " " + request.getUriInfo().getPath();
        return HttpProblem.of(
                        failure.getResponse().getStatusInfo(),
                        "this service does not answer " + call,
                        null,
                        "GET /q/openapi lists the calls; pause, resume, verify, repair and savepoints take POST, and rate-limit takes PUT")
                .toResponse();
    }

    @ServerExceptionMapper
    public Response failed(RuntimeException failure) {
        Problem problem = Causes.find(failure, ProblemException.class)
                .map(ProblemException::gravest)
                .orElse(null);
        if (problem != null) {
            Response.Status status =
                    problem.code().isTransient() ? Response.Status.SERVICE_UNAVAILABLE : Response.Status.CONFLICT;
            return HttpProblem.of(status, problem.headline(), problem.code(), problem.fix())
                    .toResponse();
        }
        if (failure instanceof RejectedExecutionException) {
            return HttpProblem.of(
                            Response.Status.SERVICE_UNAVAILABLE,
                            "the service is shutting down",
                            null,
                            "try again when it is back")
                    .toResponse();
        }
        LOG.error("A call failed", failure);
        return HttpProblem.of(
                        Response.Status.INTERNAL_SERVER_ERROR,
                        "the call failed unexpectedly",
                        null,
                        "look at the service's log")
                .toResponse();
    }
}
