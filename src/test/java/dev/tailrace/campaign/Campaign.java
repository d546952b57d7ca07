package dev.tailrace.campaign;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.tailrace.testbed.Checkout;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./tailrace campaign}. */
@Command(
        name = "tailrace campaign",
        description = "Runs the orders story with Hive and Hudi under random faults, and checks every output.",
        showDefaultValues = true)
public final class Campaign implements Callable<Integer> {
    private static final Pattern CODE = Pattern.compile("\\[([A-Z_]+)]$");

    @Option(
            names = "--seed",
            description = "Draws the writes and the faults. The moments that they hit differ from run to run.")
    private long seed = System.currentTimeMillis();

    @Option(names = "--faults", description = "With 24, every kind comes.")
    private int faults = 84;

    @Option(names = "--kinds", description = "A pattern for the names of the faults to draw.")
    private Pattern kinds = Pattern.compile(".*");

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "Watches heap, threads, handles and disk, in place of the faults. At least 3.")
    private int soakMinutes;

    public static void main(String[] arguments) {
        Tool.run(new Campaign(), arguments);
    }

    @Override
    public Integer call() throws Exception {
        System.err.println("seed " + seed);
        // Processes that are killed every half minute gain nothing from the optimizing compiler.
        try (Scratch scratch = new Scratch();
                Rig rig = new Rig(scratch, seed, soakMinutes > 0 ? "" : "-XX:TieredStopAtLevel=1")) {
            try {
                run(rig);
            } finally {
                keepLogs(rig);
            }
        }
        return 0;
    }

    private void run(Rig rig) throws Exception {
        if (soakMinutes > 0) {
            Soak soak = new Soak(rig);
            soak.run(Duration.ofMinutes(soakMinutes));
            new Verdict(rig).reach();
            soak.report();
        } else {
            Multiset<String> injected = new Faults(rig, seed, kinds).inject(faults);
            new Verdict(rig).reach();
            print(injected, "");
        }
        print(
                TreeMultiset.create(rig.all().stream()
                        .flatMap(Subject::log)
                        .flatMap(line -> CODE.matcher(line).results())
                        .map(code -> code.group(1))
                        .toList()),
                "reports of ");
        for (Subject subject : rig.capturing()) {
            Journal journal = rig.journal(subject);
            System.out.printf(
                    "%6d changes to %s, %d of them during a snapshot or a repair%n",
                    journal.size(), subject, journal.sizeInSnapshots());
        }
        System.out.println("The topics, the totals and both lakes are exact.");
    }

    private static void print(Multiset<String> counts, String prefix) {
        counts.forEachEntry((what, count) -> System.out.printf("%6d %s%s%n", count, prefix, what));
    }

    private void keepLogs(Rig rig) throws IOException {
        Path logs = Files.createDirectories(Checkout.ROOT.resolve("target/campaign/" + seed));
        for (Subject subject : rig.all()) {
            Files.write(logs.resolve(subject + ".log"), subject.log().toList());
        }
        System.err.println("The services' logs are in " + logs);
    }
}
