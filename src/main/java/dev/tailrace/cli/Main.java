package dev.tailrace.cli;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ProblemException;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. Quarkus starts only for {@code run}, and only once the settings and the script hold. */
@QuarkusMain
@Command(
        name = "tailrace",
        description =
                "Streams a MySQL table to Kafka, Hive and Hudi, and keeps MySQL aggregates of Kafka topics, with Flink SQL.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = {RunCommand.class, CheckCommand.class, SqlCommand.class, DemoCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // Until Quarkus has read its logging settings, it would keep every debug line of Flink's planner.
        System.setProperty("logging.initial-configurator.min-level", String.valueOf(Integer.MAX_VALUE));
        Logger.getLogger("").setLevel(Level.OFF);
        System.exit(new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    System.err.println(Causes.find(failure, ProblemException.class)
                            .orElseThrow(() -> failure)
                            .getMessage());
                    return 1;
                })
                .execute(arguments));
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"tailrace " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
