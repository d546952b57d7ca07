package dev.tailrace.http;

import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.State;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Liveness and readiness. They are open to all, so they tell the state and no more. */
@Singleton
final class HealthChecks {
    @Produces
    @Singleton
    @Liveness
    HealthCheck live(Pipeline pipeline) {
        return () ->
                HealthCheckResponse.named("engine").status(pipeline.isAlive()).build();
    }

    @Produces
    @Singleton
    @Readiness
    HealthCheck ready(Pipeline pipeline) {
        return () -> {
            State state = pipeline.status().state();
            return HealthCheckResponse.named("pipeline")
                    .status(state.isReady())
                    .withData("state", state.name())
                    .build();
        };
    }
}
