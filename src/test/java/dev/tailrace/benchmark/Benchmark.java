package dev.tailrace.benchmark;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Tool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./tailrace benchmark}. */
@Command(
        name = "tailrace benchmark",
        description = "Runs Tailrace and its peers one after another on the same servers, and checks their output.",
        showDefaultValues = true)
public final class Benchmark implements Callable<Integer> {
    private static final String OURS = "tailrace";
    private static final List<Contender> CONTENDERS = List.of(
            new Contender.Tailrace(OURS),
            new Contender.Debezium("debezium-tuned", true),
            new Contender.StockFlink("flink-tuned", true),
            new Contender.Debezium("debezium", false),
            new Contender.StockFlink("flink", false));

    @Option(names = "--rows", description = "A multiple of 1,000.")
    private int rows = 2_000_000;

    @Option(names = "--runs", description = "The median of so many runs is reported.")
    private int runs = 3;

    @Option(names = "--contenders", split = ",")
    private List<String> names = CONTENDERS.stream().map(Contender::name).toList();

    @Option(names = "--work", split = ",")
    private List<String> works = List.of("binlog", "snapshot", "quiet", "hive", "hudi");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help and exit.")
    boolean help;

    /** By the kind of work, and then by contender. */
    private final Map<String, ListMultimap<String, Measurement>> results = new LinkedHashMap<>();

    private int topics;

    public static void main(String[] arguments) {
        Tool.run(new Benchmark(), arguments);
    }

    @Override
    public Integer call() throws Exception {
        List<Contender> chosen = CONTENDERS.stream()
                .filter(contender -> names.contains(contender.name()))
                .toList();
        List<Contender> turns =
                Collections.nCopies(runs, chosen).stream().flatMap(List::stream).toList();
        try (Scratch scratch = new Scratch()) {
            Stage stage = Stage.start(scratch);
            stage.createTable("orders");
            List<Callable<Void>> backlogs = new ArrayList<>();
            for (Contender contender : works.contains("binlog") ? turns : List.<Contender>of()) {
                String topic = newTopic(stage);
                Contender.Run run = contender.fromNow(stage, "orders", topic);
                backlogs.add(() -> note("binlog", contender, Measurement.ofStream(stage, run, topic, rows)));
            }
            stage.fill("orders", rows);
            for (Callable<Void> backlog : backlogs) {
                backlog.call();
            }
            for (Contender contender : works.contains("snapshot") ? turns : List.<Contender>of()) {
                String topic = newTopic(stage);
                note(
                        "snapshot",
                        contender,
                        Measurement.ofStream(stage, contender.fromSnapshot(stage, "orders", topic), topic, rows));
            }
            for (Contender contender : works.contains("quiet") ? turns : List.<Contender>of()) {
                note("quiet", contender, Measurement.ofQuietTable(stage, contender, newTopic(stage), rows));
            }
            LakeRuns lake = new LakeRuns(stage, rows);
            for (Contender contender : works.contains("hive") ? turns : List.<Contender>of()) {
                if (List.of(OURS, "flink-tuned").contains(contender.name())) {
                    note("hive", contender, lake.toHive(contender.name().equals(OURS)));
                }
            }
            for (Contender contender : works.contains("hudi") ? turns : List.<Contender>of()) {
                if (contender.name().equals(OURS)) {
                    note("hudi", contender, lake.toHudi());
                }
            }
        }
        report();
        return 0;
    }

    private String newTopic(Stage stage) {
        String topic = "run" + ++topics;
        stage.kafka().create(topic, 1);
        return topic;
    }

    private Void note(String work, Contender contender, Measurement measurement) {
        results.computeIfAbsent(work, same -> LinkedListMultimap.create()).put(contender.name(), measurement);
        System.err.println(line(work, contender.name(), measurement));
        return null;
    }

    private void report() {
        System.out.printf(
                "%n%-9s %-15s %9s %8s %7s %9s   %s%n",
                "work", "contender", "rows/s", "first s", "CPU s", "peak MiB", "tailrace's rate, CPU");
        results.forEach((work, byContender) -> byContender.keySet().forEach(name -> {
            Measurement theirs = Measurement.median(byContender.get(name));
            String ratios = "";
            if (byContender.containsKey(OURS) && !name.equals(OURS)) {
                Measurement ours = Measurement.median(byContender.get(OURS));
                ratios = String.format(
                        Locale.ROOT,
                        "   %5.2fx %5.2fx",
                        ours.rowsPerSecond() / theirs.rowsPerSecond(),
                        ours.cpuSeconds() / theirs.cpuSeconds());
            }
            System.out.println(line(work, name, theirs) + ratios.replace("NaNx", "   -"));
        }));
    }

    private static String line(String work, String name, Measurement figures) {
        return String.format(
                        Locale.ROOT,
                        "%-9s %-15s %,9.0f %8.1f %7.1f %,9.0f",
                        work,
                        name,
                        figures.rowsPerSecond(),
                        figures.firstMessageSeconds(),
                        figures.cpuSeconds(),
                        figures.peakMebibytes())
                .replace("NaN", "  -");
    }
}
