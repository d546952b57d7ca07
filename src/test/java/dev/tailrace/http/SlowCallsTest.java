package dev.tailrace.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class SlowCallsTest {
    private final SlowCalls calls = new SlowCalls(Duration.ofMillis(10));

    @Test
    void aSlowCallIsPolledUntilItsAnswerIsThere() {
        CompletableFuture<Response> call = new CompletableFuture<>();
        Response accepted = calls.answer(call).toCompletableFuture().join();
        assertThat(accepted.getStatus()).isEqualTo(202);
        String id = accepted.getHeaderString("Location").replace("/pipeline/calls/", "");
        assertThat(calls.poll(id).toCompletableFuture().join().getStatus()).isEqualTo(202);
        call.complete(Response.status(201).build());
        assertThat(calls.poll(id).toCompletableFuture().join().getStatus()).isEqualTo(201);
    }

    @Test
    void anUnknownCallIsNotFound() {
        assertThatThrownBy(() -> calls.poll("x")).isInstanceOf(NotFoundException.class);
    }
}
