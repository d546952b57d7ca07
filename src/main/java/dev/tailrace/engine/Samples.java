package dev.tailrace.engine;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.tailrace.connector.mysql.report.CaptureReport;
import dev.tailrace.connector.mysql.report.RepairReport;
import dev.tailrace.engine.Series.Kind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/**
 * The values of a job's metrics, one from each task that has the metric. A cluster sends them as text.
 *
 * @param endedRepair the last word of a job that is over
 */
public record Samples(ListMultimap<Series, Object> values, Optional<RepairReport> endedRepair) {
    public static final Samples NONE = new Samples(ImmutableListMultimap.of());

    public Samples(ListMultimap<Series, Object> values) {
        this(values, Optional.empty());
    }

    /** What is left of these once their job has ended. */
    public Samples lasting() {
        return new Samples(Multimaps.filterKeys(values, Series::isCount), repair());
    }

    /** These, going on from what earlier jobs had reached. */
    public Samples after(Samples ended) {
        ListMultimap<Series, Object> all = ArrayListMultimap.create(values);
        ended.values.keySet().stream().filter(Series::isCount).forEach(series -> all.put(series, ended.sum(series)));
        return new Samples(all, endedRepair.or(ended::endedRepair));
    }

    public Readings toReadings() {
        return new Readings(
                sums(Kind.SOURCE_ROWS),
                sums(Kind.TOPIC_ROWS),
                sums(Kind.SINK_ROWS),
                sums(Kind.REJECTED),
                sums(Kind.KAFKA_LAG),
                readSince(),
                watermarks(),
                sum(new Series(Kind.EXPIRED, "")),
                repair(),
                capture());
    }

    public double largest(Kind kind, String label) {
        return numbers(new Series(kind, label)).max().orElse(0);
    }

    private Optional<CaptureReport> capture() {
        return values.get(new Series(Kind.CAPTURE_REPORT, "")).stream()
                .map(value -> value instanceof CaptureReport report ? report : CaptureReport.parse(value.toString()))
                .reduce(CaptureReport::with);
    }

    private Map<String, Instant> readSince() {
        Map<String, Instant> since = new TreeMap<>();
        for (String topic : sums(Kind.READ_SINCE).keySet()) {
            since.put(topic, Instant.ofEpochSecond((long) largest(Kind.READ_SINCE, topic)));
        }
        since.values().removeIf(Instant.EPOCH::equals);
        return since;
    }

    private Map<String, EventTime> watermarks() {
        Map<String, EventTime> inputs = new TreeMap<>();
        for (String input : sums(Kind.WATERMARK).keySet()) {
            // An idle task has none, and holds nothing back.
            double least = numbers(new Series(Kind.WATERMARK, input))
                    .filter(millis -> millis > Long.MIN_VALUE)
                    .min()
                    .orElse(Long.MIN_VALUE);
            List<String> lowest = sums(Kind.PARTITION_WATERMARK).keySet().stream()
                    .filter(label -> label.startsWith(input + " ")
                            && numbers(new Series(Kind.PARTITION_WATERMARK, label))
                                    .anyMatch(millis -> millis == least))
                    .map(label -> label.substring(input.length() + 1))
                    .toList();
            inputs.put(
                    input, new EventTime(least > Long.MIN_VALUE ? Instant.ofEpochMilli((long) least) : null, lowest));
        }
        return inputs;
    }

    private Optional<RepairReport> repair() {
        return capture().map(CaptureReport::repair).or(this::endedRepair);
    }

    private Map<String, Long> sums(Kind kind) {
        return values.keySet().stream()
                .filter(series -> series.kind() == kind)
                .collect(toMap(Series::label, this::sum, Long::sum, TreeMap::new));
    }

    private long sum(Series series) {
        return (long) numbers(series).sum();
    }

    private DoubleStream numbers(Series series) {
        return values.get(series).stream().mapToDouble(value -> Double.parseDouble(value.toString()));
    }
}
