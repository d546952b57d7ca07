package dev.tailrace.benchmark;

import com.google.common.base.Suppliers;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Tool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.flink.util.function.ThrowingRunnable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./tailrace benchmark}. */
@Command(
        name = "tailrace benchmark",
        description = "Runs Tailrace and its peers one after another on the same servers, and checks their output.",
        showDefaultValues = true)
public final class Benchmark implements Callable<Integer> {
    private static final String OURS = Results.OURS;
    private static final Contender EAGER =
            new Contender.Tailrace("tailrace-eager", Map.of("TAILRACE_KAFKA_PROPERTIES_LINGER_MS", "1"));
    private static final List<Contender> CONTENDERS = List.of(
            new Contender.Tailrace(OURS, Map.of()),
            new Contender.Debezium("debezium-tuned", true),
            new Contender.StockFlink("flink-tuned", true),
            new Contender.StockFlink(TotalsRun.ON_THE_HEAP, true),
            new Contender.Debezium("debezium", false),
            new Contender.StockFlink("flink", false));

    @Option(names = "--rows", description = "A multiple of 1,000.")
    private int rows = 2_000_000;

    @Option(names = "--seed", description = "Draws the columns and values of binlog, snapshot and join.")
    private long seed = 1;

    @Option(names = "--runs", description = "The median of so many runs is reported.")
    private int runs = 3;

    @Option(names = "--contenders", split = ",")
    private List<String> names = CONTENDERS.stream().map(Contender::name).toList();

    @Option(names = "--work", split = ",")
    private List<String> works = List.of("binlog", "snapshot", "quiet", "join", "latency", "calls", "hive", "hudi");

    @Option(names = "--shapes", split = ",", description = "The tables of binlog and snapshot.")
    private List<Shape> shapes = List.of(Shape.values());

    @Option(names = "--queries", split = ",", description = "Those of join.")
    private List<QueryShape> queries = List.of(QueryShape.values());

    @Option(names = "--messages", description = "How many each query of join reads, at least.")
    private int messages = 5_010_000;

    private final Results results = new Results();

    public static void main(String[] arguments) {
        Tool.run(new Benchmark(), arguments);
    }

    @Override
    public Integer call() throws Exception {
        try (Scratch scratch = new Scratch()) {
            Stage stage = Stage.start(scratch);
            Prose.store(stage.mysql(), seed);
            for (Shape shape : Collections.disjoint(works, List.of("binlog", "snapshot")) ? List.<Shape>of() : shapes) {
                fillAndStream(stage, shape);
            }
            if (!Collections.disjoint(works, List.of("calls", "hive", "hudi"))) {
                Stage.ORDERS.create(stage.mysql()).fill(stage.mysql(), rows, false);
            }
            for (Contender contender : turns("quiet")) {
                results.note(
                        "quiet", contender.name(), Measurement.ofQuietTable(stage, contender, stage.newTopic(), rows));
            }
            Supplier<Orders> orders = Suppliers.memoize(() -> new Orders(stage, messages, seed));
            for (QueryShape query : works.contains("join") ? queries : List.<QueryShape>of()) {
                keepTotals(stage, query, orders);
            }
            for (Contender contender : turns("join", OURS)) {
                results.note("MIN", contender.name(), OldestRows.measure(stage));
            }
            LatencyRuns latency = new LatencyRuns(stage);
            for (Contender contender : turns("latency", OURS, "debezium-tuned")) {
                results.note("latency", contender.name(), latency.toKafka(contender, stage.newTopic()));
                if (contender.name().equals(OURS)) {
                    results.note("latency", OURS, latency.toTotal(stage.newTopic()));
                    results.note("latency", EAGER.name(), latency.toKafka(EAGER, stage.newTopic()));
                }
            }
            for (Contender contender : turns("calls", OURS)) {
                results.note("calls", contender.name(), new CallRuns(stage, rows).run(stage.newTopic()));
            }
            LakeRuns lake = new LakeRuns(stage, rows, results);
            for (Contender contender : turns("hive", OURS, "flink-tuned")) {
                results.note(
                        "hive", contender.name(), lake.toHive(contender.name().equals(OURS)));
            }
            for (Contender contender : turns("hudi", OURS)) {
                results.note("hudi", contender.name(), lake.toHudi());
            }
        }
        results.print();
        return 0;
    }

    private void keepTotals(Stage stage, QueryShape query, Supplier<Orders> orders) throws Exception {
        Totals totals = query.on(stage, orders, messages, seed);
        for (Contender contender : turns("join", OURS, "flink-tuned", TotalsRun.ON_THE_HEAP)) {
            TotalsRun run = new TotalsRun(stage, totals, contender.name());
            results.note(query.name(), contender.name(), run.untilRight());
            if (query == QueryShape.THREE_TABLES) {
                results.note(
                        query.name(),
                        contender.name(),
                        Map.of("popular products move, s", run.secondsAfter(orders.get()::movePopularProducts)));
            }
            run.end();
        }
        if (query == QueryShape.WIDE_JOIN) {
            results.note(
                    query.name(),
                    BareWrites.NAME,
                    BareWrites.of(stage, totals, orders.get().wideChanges()));
        }
    }

    /** Those who read the backlog take their places in the log before the table is filled. */
    private void fillAndStream(Stage stage, Shape shape) throws Exception {
        Table table = shape.draw(seed).create(stage.mysql());
        System.err.println(shape + ": " + table.flinkColumns());
        int count = shape.rows(rows);
        List<ThrowingRunnable<IOException>> backlogs = new ArrayList<>();
        for (Contender contender : turns("binlog")) {
            String topic = stage.newTopic();
            Contender.Run run = contender.fromNow(stage, table, topic);
            backlogs.add(() -> results.note(
                    "binlog " + shape, contender.name(), Measurement.ofStream(stage, table, run, topic, count)));
        }
        shape.fill(table, stage.mysql(), count);
        for (ThrowingRunnable<IOException> backlog : backlogs) {
            backlog.run();
        }
        for (Contender contender : shape.hasOwnSnapshot() ? turns("snapshot") : List.<Contender>of()) {
            String topic = stage.newTopic();
            results.note(
                    "snapshot " + shape,
                    contender.name(),
                    Measurement.ofStream(stage, table, contender.fromSnapshot(stage, table, topic), topic, count));
        }
    }

    /** The chosen contenders, once for each run; of those named, if any are. None for work that was not chosen. */
    private List<Contender> turns(String work, String... able) {
        List<Contender> chosen = CONTENDERS.stream()
                .filter(contender -> works.contains(work) && names.contains(contender.name()))
                .filter(contender -> able.length == 0
                        ? !contender.name().equals(TotalsRun.ON_THE_HEAP)
                        : List.of(able).contains(contender.name()))
                .toList();
        return Collections.nCopies(runs, chosen).stream().flatMap(List::stream).toList();
    }
}
