package dev.tailrace.engine;

import com.google.common.base.Enums;
import dev.tailrace.connector.SourceMetrics;
import dev.tailrace.connector.StateJson;
import dev.tailrace.connector.compare.Comparison;
import dev.tailrace.connector.kafka.RejectedRecords;
import dev.tailrace.connector.mysql.schema.TableState;
import dev.tailrace.connector.view.ViewRows;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.jspecify.annotations.Nullable;

/** Receives Flink's metrics as they are registered, and reads the few that the service reports. */
final class JobMetrics implements MetricReporter {
    private static final Pattern SINK_OPERATOR =
            Pattern.compile("(?:Sink: )?" + OperatorLabels.SINK + "(.*?)(?:: Writer)?");
    private static final Pattern TOPIC_OPERATOR = Pattern.compile("Source: " + OperatorLabels.TOPIC + "(.*)");

    private enum Kind {
        SOURCE_ROWS,
        TOPIC_ROWS,
        SINK_ROWS,
        REJECTED,
        VIEW,
        KAFKA_LAG,
        CAPTURE,
        CHECKPOINT_COUNT,
        CHECKPOINT_ID,
        TASK_MANAGER
    }

    private record Series(Kind kind, String label) {}

    private record Registration(Metric metric, Series series) {}

    private final Set<Registration> live = new HashSet<>();
    /** What the counters of ended jobs had reached. */
    private final Map<Series, Long> retired = new HashMap<>();

    private final Map<String, ViewRows> retiredViews = new HashMap<>();
    private @Nullable String retiredRepair;

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}

    @Override
    public synchronized void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        seriesOf(name, group).ifPresent(series -> live.add(new Registration(metric, series)));
    }

    @Override
    public synchronized void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        seriesOf(name, group).ifPresent(series -> {
            boolean known = live.remove(new Registration(metric, series));
            if (known && metric instanceof Counter counter) {
                retired.merge(series, counter.getCount(), Long::sum);
            } else if (known && series.kind() == Kind.VIEW) {
                retiredViews.put(series.label(), (ViewRows) valueOf(metric));
            } else if (known
                    && name.equals(SourceMetrics.REPAIRED)
                    && valueOf(metric) instanceof String json
                    && !json.isEmpty()) {
                retiredRepair = json;
            }
        });
    }

    synchronized Optional<ViewRows> view(String name) {
        return values(Kind.VIEW, name)
                .map(ViewRows.class::cast)
                .findAny()
                .or(() -> Optional.ofNullable(retiredViews.get(name)));
    }

    synchronized Readings read() {
        return new Readings(
                sums(Kind.SOURCE_ROWS),
                sums(Kind.TOPIC_ROWS),
                sums(Kind.SINK_ROWS),
                sums(Kind.REJECTED),
                sums(Kind.KAFKA_LAG),
                Optional.of(text(SourceMetrics.REPAIRED))
                        .filter(json -> !json.isEmpty())
                        .or(() -> Optional.ofNullable(retiredRepair))
                        .map(json -> StateJson.read(json, Comparison.class)),
                capture());
    }

    synchronized OptionalLong lastCheckpointId(JobID job) {
        // A restored checkpoint has an id too, but this run has not completed it.
        return largest(Kind.CHECKPOINT_COUNT, job.toString()) > 0
                ? OptionalLong.of((long) largest(Kind.CHECKPOINT_ID, job.toString()))
                : OptionalLong.empty();
    }

    synchronized boolean hasTaskManager() {
        return live.stream().anyMatch(registration -> registration.series().kind() == Kind.TASK_MANAGER);
    }

    private static Optional<Series> seriesOf(String name, MetricGroup group) {
        Map<String, String> scope = group.getAllVariables();
        String[] path = group.getScopeComponents();
        // The job's own metrics have its name there, which users choose.
        boolean ofJob = scope.containsKey("<job_id>") && !scope.containsKey("<operator_name>");
        String innermost = path.length == 0 || ofJob ? "" : path[path.length - 1];
        if (innermost.equals(RejectedRecords.METRIC_GROUP) || innermost.equals(ViewRows.METRIC_GROUP)) {
            return Optional.of(new Series(innermost.equals(ViewRows.METRIC_GROUP) ? Kind.VIEW : Kind.REJECTED, name));
        }
        if (innermost.equals(SourceMetrics.GROUP)) {
            return Optional.of(
                    name.startsWith(SourceMetrics.ROWS)
                            ? new Series(Kind.SOURCE_ROWS, name.substring(SourceMetrics.ROWS.length()))
                            : new Series(Kind.CAPTURE, name));
        }
        String operator = scope.getOrDefault("<operator_name>", "");
        return switch (name) {
            case "numRecordsIn" ->
                operator.endsWith(": Committer") ? Optional.empty() : labelled(Kind.SINK_ROWS, SINK_OPERATOR, operator);
            case "numRecordsOut" -> labelled(Kind.TOPIC_ROWS, TOPIC_OPERATOR, operator);
            case "pendingRecords" -> labelled(Kind.KAFKA_LAG, TOPIC_OPERATOR, operator);
            case "numberOfCompletedCheckpoints" ->
                Optional.of(new Series(Kind.CHECKPOINT_COUNT, scope.getOrDefault("<job_id>", "")));
            case "lastCompletedCheckpointId" ->
                Optional.of(new Series(Kind.CHECKPOINT_ID, scope.getOrDefault("<job_id>", "")));
            case "TotalMemorySegments" -> Optional.of(new Series(Kind.TASK_MANAGER, ""));
            default -> Optional.empty();
        };
    }

    private static Optional<Series> labelled(Kind kind, Pattern operatorName, String operator) {
        Matcher matcher = operatorName.matcher(operator);
        return matcher.matches() ? Optional.of(new Series(kind, matcher.group(1))) : Optional.empty();
    }

    private Optional<Readings.Capture> capture() {
        if (values(Kind.CAPTURE, SourceMetrics.STREAMING).findAny().isEmpty()) {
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
        Map<String, Long> sums = new TreeMap<>();
        retired.forEach((series, count) -> {
            if (series.kind() == kind) {
                sums.merge(series.label(), count, Long::sum);
            }
        });
        for (Registration registration : live) {
            if (registration.series().kind() == kind && valueOf(registration.metric()) instanceof Number number) {
                sums.merge(registration.series().label(), number.longValue(), Long::sum);
            }
        }
        return sums;
    }

    /** Of the source's readers, only one has anything to say. */
    private String text(String label) {
        return values(Kind.CAPTURE, label)
                .map(String::valueOf)
                .max(Comparator.naturalOrder())
                .orElse("");
    }

    private double largest(Kind kind, String label) {
        return values(kind, label)
                .mapToDouble(value -> ((Number) value).doubleValue())
                .max()
                .orElse(0);
    }

    private Stream<Object> values(Kind kind, String label) {
        Series series = new Series(kind, label);
        return live.stream()
                .filter(registration -> registration.series().equals(series))
                .map(registration -> valueOf(registration.metric()));
    }

    private static Object valueOf(Metric metric) {
        return metric instanceof Counter counter ? counter.getCount() : ((Gauge<?>) metric).getValue();
    }
}
