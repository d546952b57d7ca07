package dev.tailrace.judge;

import dev.tailrace.testbed.Await;
import dev.tailrace.testbed.InProcessService;
import dev.tailrace.testbed.Kafka;
import dev.tailrace.testbed.MySql;
import dev.tailrace.testbed.Scratch;
import dev.tailrace.testbed.Service;
import dev.tailrace.testbed.ServiceProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs trials, and compares each result with MySQL's answer to the same query after every round. */
public final class Judge {
    /** How long a result may differ. */
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("judge.patience", 30));

    private static final Duration POLL = Duration.ofMillis(250);
    private static final int MOST_SHRINKING_TRIES = Integer.getInteger("judge.tries", 40);

    /** @param smaller the trial with only this result, up to the round in which it went wrong */
    private record Fault(Trial smaller, String difference) {}

    private final MySql mysql;
    private final Kafka kafka;
    private final boolean kills;

    /** A judge that kills needs processes, which take seconds to start. Any other stops the service in this JVM. */
    public Judge(MySql mysql, Kafka kafka, boolean kills) {
        this.mysql = mysql;
        this.kafka = kafka;
        this.kills = kills;
    }

    /** Describes each wrong result, by the smallest case that it can find. */
    public List<String> faultsIn(Trial trial) throws Exception {
        List<String> reports = new ArrayList<>();
        for (Fault fault : run(trial)) {
            Fault small = shrink(fault);
            reports.add(small.smaller() + "\n" + small.difference());
        }
        return reports;
    }

    private Fault shrink(Fault fault) throws Exception {
        Fault smallest = fault;
        Iterator<Trial> candidates = fault.smaller().simpler().iterator();
        for (int tries = 0; tries < MOST_SHRINKING_TRIES && candidates.hasNext(); tries++) {
            for (Fault found : run(candidates.next())) {
                smallest = found;
                candidates = found.smaller().simpler().iterator();
            }
        }
        return smallest;
    }

    private List<Fault> run(Trial trial) throws Exception {
        try (Scratch scratch = new Scratch()) {
            Stage stage = new Stage(mysql, kafka, trial.inputs());
            Service service = (kills ? new ServiceProcess(scratch) : new InProcessService(scratch))
                    .on(mysql, kafka)
                    .with("DB", stage.database)
                    .with("TAILRACE_FLINK_OPTIONS_EXECUTION_CHECKPOINTING_INTERVAL", "400ms")
                    .script("trial.sql", trial.script());
            List<Fault> faults = new ArrayList<>();
            List<Result> right = new ArrayList<>(trial.results());
            for (int number = 0; number < trial.rounds().size() && !right.isEmpty(); number++) {
                Trial.Round round = trial.rounds().get(number);
                stage.apply(round.changes());
                if (round.tasks() > 0) {
                    start(service, number > 0, round.tasks());
                }
                List<Trial.Round> played = trial.rounds().subList(0, number + 1);
                differences(right, stage, service).forEach((result, difference) -> {
                    faults.add(new Fault(trial.with(result, played), difference));
                    right.remove(result);
                });
            }
            return faults;
        }
    }

    private static void start(Service service, boolean running, int tasks) throws Exception {
        if (running && service instanceof ServiceProcess process) {
            process.process().kill();
        } else if (running) {
            service.stop();
        }
        service.with("TAILRACE_FLINK_OPTIONS_PARALLELISM_DEFAULT", String.valueOf(tasks))
                .start()
                .await("STREAMING");
    }

    /** Waits until each result has been right. */
    private static Map<Result, String> differences(List<Result> results, Stage stage, Service service)
            throws Exception {
        Map<Result, List<String>> expected = new LinkedHashMap<>();
        for (Result result : results) {
            expected.put(result, result.expected(stage));
        }
        // A result that was right before the round must not pass before the round has reached it.
        long before = service.status().at("/lastCheckpoint/id").asLong();
        service.await(
                "three more checkpoints",
                () -> service.await("STREAMING")
                                .status()
                                .at("/lastCheckpoint/id")
                                .asLong()
                        >= before + 3);
        Map<Result, String> differences = new LinkedHashMap<>();
        for (Instant end = Instant.now().plus(PATIENCE); ; Await.sleep(POLL)) {
            for (Result result : differences.isEmpty() ? results : List.copyOf(differences.keySet())) {
                List<String> found = result.found(stage, service);
                differences.compute(
                        result,
                        (same, old) -> found.equals(expected.get(result))
                                ? null
                                : "MySQL has %s\nfound     %s".formatted(expected.get(result), found));
            }
            if (differences.isEmpty() || Instant.now().isAfter(end)) {
                return differences;
            }
        }
    }
}
