package dev.tailrace.engine;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Enums;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.tailrace.connector.SourceMetrics;
import dev.tailrace.connector.StateJson;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.engine.Series.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/** The values of a job's metrics, one from each task that has the metric. A cluster sends numbers as text. */
record Samples(ListMultimap<Series, Object> values) {
    static final Samples NONE = new Samples(ImmutableListMultimap.of());

    /** What is left of these once their job has ended. */
    Samples lasting() {
        return new Samples(Multimaps.filterKeys(values, series -> series.isCount() || series.equals(Series.REPAIRED)));
    }

    /** These, going on from what earlier jobs had reached. */
    Samples after(Samples ended) {
        ListMultimap<Series, Object> all = ArrayListMultimap.create(values);
        ended.values.keySet().stream().filter(Series::isCount).forEach(series -> all.put(series, ended.sum(series)));
        if (text(SourceMetrics.REPAIRED).isEmpty()) {
            all.replaceValues(Series.REPAIRED, List.of(ended.text(SourceMetrics.REPAIRED)));
        }
        return new Samples(all);
    }

    Readings toReadings() {
        return new Readings(
                sums(Kind.SOURCE_ROWS),
                sums(Kind.TOPIC_ROWS),
                sums(Kind.SINK_ROWS),
                sums(Kind.REJECTED),
                sums(Kind.KAFKA_LAG),
                Optional.of(text(SourceMetrics.REPAIRED))
                        .filter(json -> !json.isEmpty())
                        .map(json -> StateJson.read(json, Comparison.class)),
                capture());
    }

    double largest(Kind kind, String label) {
        return numbers(new Series(kind, label)).max().orElse(0);
    }

    private Optional<Readings.Capture> capture() {
        if (!values.containsKey(new Series(Kind.CAPTURE, SourceMetrics.STREAMING))) {
            return Optional.empty();
        }
        boolean streaming = largest(Kind.CAPTURE, SourceMetrics.STREAMING) > 0;
        return Optional.of(new Readings.Capture(
                streaming,
                streaming ? 1 : largest(Kind.CAPTURE, SourceMetrics.SNAPSHOT_PROGRESS),
                text(SourceMetrics.POSITION),
                Instant.ofEpochMilli((long) largest(Kind.CAPTURE, SourceMetrics.READ_UP_TO)),
                Enums.getIfPresent(TableState.Drift.class, text(SourceMetrics.DRIFT))
                        .or(TableState.Drift.NONE),
                largest(Kind.CAPTURE, SourceMetrics.AWAITS_CHECKPOINT) > 0,
                Duration.ofSeconds((long) largest(Kind.CAPTURE, SourceMetrics.RETENTION_SECONDS))));
    }

    private Map<String, Long> sums(Kind kind) {
        return values.keySet().stream()
                .filter(series -> series.kind() == kind)
                .collect(toMap(Series::label, this::sum, Long::sum, TreeMap::new));
    }

    private long sum(Series series) {
        return (long) numbers(series).sum();
    }

    /** Of the source's readers, only one has anything to say. */
    private String text(String label) {
        return values.get(new Series(Kind.CAPTURE, label)).stream()
                .map(String::valueOf)
                .max(Comparator.naturalOrder())
                .orElse("");
    }

    private DoubleStream numbers(Series series) {
        return values.get(series).stream().mapToDouble(value -> Double.parseDouble(value.toString()));
    }
}
