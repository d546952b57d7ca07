package dev.tailrace.testbed;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ProblemException;
import java.io.File;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A command of the service on a thread of this JVM, with the exit code and the output that its process would have. */
final class InProcessCommand {
    /** Prints lines, and returns the exit code. */
    interface Body {
        int run(Consumer<String> out) throws Exception;
    }

    private final Path home;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Future<Integer> exitCode;

    InProcessCommand(Path home, Body body) {
        this.home = home;
        this.exitCode = Background.run(() -> {
            ThreadLogs.sendTo(lines::add);
            try {
                return body.run(lines::add);
            } catch (Throwable e) {
                lines.add(Causes.find(e, ProblemException.class)
                        .map(Throwable::getMessage)
                        .orElseGet(() -> Throwables.getStackTraceAsString(e)));
                return 1;
            }
        });
    }

    boolean hasEnded() {
        return exitCode.isDone();
    }

    /** A process would be started in its home, and name its script from there. */
    String output() {
        return lines.stream()
                .map(line -> line.replace(home + File.separator, "") + "\n")
                .collect(Collectors.joining());
    }

    /** Waits for the end. */
    Service.Outcome outcome() {
        try {
            return new Service.Outcome(
                    Uninterruptibles.getUninterruptibly(exitCode, ConfiguredService.PATIENCE), output());
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException("the command did not end well:\n" + output(), e);
        }
    }
}
