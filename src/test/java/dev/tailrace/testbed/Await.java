package dev.tailrace.testbed;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Polling, for the demo as well as the tests. */
public final class Await {
    private static final Duration PAUSE = Duration.ofMillis(100);

    private Await() {}

    /** A server that refuses the connection counts as not there yet. */
    public static void until(String what, Duration timeout, Callable<Boolean> condition) {
        until(what, timeout, PAUSE, condition);
    }

    static void until(String what, Duration timeout, Duration pause, Callable<Boolean> condition) {
        long deadline = System.nanoTime() + timeout.toNanos();
        Exception last = null;
        while (System.nanoTime() < deadline) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                last = e;
            }
            sleep(pause);
        }
        throw new IllegalStateException("waited " + timeout.toSeconds() + " s in vain until " + what, last);
    }

    public static void sleep(Duration time) {
        Uninterruptibles.sleepUninterruptibly(time);
    }
}
