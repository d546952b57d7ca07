package dev.tailrace.connector.mysql.snapshot;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.tailrace.connector.mysql.server.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Drops a read view whose reader is held up. A blocked sink stops the reader's thread, in a page or between two, and
 * the view's lock would keep DDL waiting for as long. The rows that were read until then stay right.
 */
final class ViewGuard {
    private static final long PATIENCE_SECONDS = 3;

    private final Session view;
    private CompletableFuture<Boolean> overdue = completedFuture(false);
    private CompletableFuture<Void> dropped = completedFuture(null);

    ViewGuard(Session view) {
        this.view = view;
    }

    void arm() {
        overdue = new CompletableFuture<Boolean>().completeOnTimeout(true, PATIENCE_SECONDS, TimeUnit.SECONDS);
        // Closing a TLS socket can wait for the network, and the whole JVM shares the timer's thread.
        dropped = overdue.thenCompose(late -> late ? CompletableFuture.runAsync(view::abort) : completedFuture(null));
    }

    /** True from before the connection breaks. */
    boolean hasFired() {
        return overdue.getNow(false);
    }

    /** Returns whether the view is still open. Either way the session can be used again. */
    boolean disarm() {
        overdue.complete(false);
        dropped.join();
        if (hasFired()) {
            view.close();
        }
        return !hasFired();
    }
}
