package dev.tailrace.connector.commit;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.RunnableWithException;

/** One write at a time on a thread of its own, so that the task makes the next batch while the target takes the last. */
final class BackgroundWrite implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("batch-writer"));
    private final Consumer<Throwable> failTask;
    private Future<?> running = CompletableFuture.completedFuture(null);

    BackgroundWrite(Consumer<Throwable> failTask) {
        this.failTask = failTask;
    }

    void start(RunnableWithException write) throws ExecutionException, InterruptedException {
        await();
        running = thread.submit(() -> {
            try {
                write.run();
                return null;
            } catch (Throwable e) {
                // The next checkpoint, which would notice, may be minutes away.
                failTask.accept(e);
                throw e;
            }
        });
    }

    /** After this, the caller may use what the write has used. */
    void await() throws ExecutionException, InterruptedException {
        running.get();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        Uninterruptibles.awaitTerminationUninterruptibly(thread);
    }
}
