package dev.tailrace.testbed;

import java.util.concurrent.Callable;
import picocli.CommandLine;

/** The main method of the demo and the benchmark. */
public final class Tool {
    private Tool() {}

    public static void run(Callable<Integer> command, String[] arguments) {
        // The Kafka client's log would otherwise fill the screen.
        System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
        System.setProperty("logging.initial-configurator.min-level", String.valueOf(Integer.MAX_VALUE));
        System.exit(new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println(line.getCommandName() + " stopped: " + failure.getMessage());
                    return 1;
                })
                .execute(arguments));
    }
}
