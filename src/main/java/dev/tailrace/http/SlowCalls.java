package dev.tailrace.http;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Answers a call that outlasts a client's patience with 202 and a place to poll. */
final class SlowCalls {
    private final Duration patience;
    private final Cache<String, CompletableFuture<Response>> underWay =
            CacheBuilder.newBuilder().maximumSize(100).build();

    SlowCalls(Duration patience) {
        this.patience = patience;
    }

    CompletionStage<Response> answer(CompletableFuture<Response> call) {
        return call.thenApply(Optional::of)
                .completeOnTimeout(Optional.empty(), patience.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(answer -> answer.orElseGet(() -> {
                    String id = UUID.randomUUID().toString();
                    underWay.put(id, call);
                    return accepted(id);
                }));
    }

    CompletionStage<Response> poll(String id) {
        CompletableFuture<Response> call = underWay.getIfPresent(id);
        if (call == null) {
            throw new NotFoundException();
        }
        return call.isDone() ? call : CompletableFuture.completedFuture(accepted(id));
    }

    private static Response accepted(String id) {
        return Response.accepted()
                .header("Location", "/pipeline/calls/" + id)
                .header("Retry-After", 1)
                .build();
    }
}
