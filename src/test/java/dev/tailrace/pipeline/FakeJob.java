package dev.tailrace.pipeline;

import dev.tailrace.engine.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

final class FakeJob implements Job {
    final List<String> calls = new ArrayList<>();
    Optional<End> end = Optional.empty();
    OptionalLong checkpoint = OptionalLong.empty();
    BooleanSupplier commits = () -> true;

    @Override
    public Optional<End> end() {
        return end;
    }

    @Override
    public OptionalLong lastCheckpointId() {
        return checkpoint;
    }

    @Override
    public void requestCheckpoint() {}

    @Override
    public boolean stop(Duration timeout) {
        calls.add("stop");
        return commits.getAsBoolean();
    }

    @Override
    public void cancel() {
        calls.add("cancel");
    }

    @Override
    public CompletableFuture<String> savepoint() {
        return CompletableFuture.completedFuture("savepoint");
    }
}
