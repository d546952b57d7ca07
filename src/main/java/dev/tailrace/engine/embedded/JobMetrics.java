package dev.tailrace.engine.embedded;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import dev.tailrace.connector.view.ViewRows;
import dev.tailrace.engine.Readings;
import dev.tailrace.engine.Samples;
import dev.tailrace.engine.Series;
import dev.tailrace.engine.Series.Kind;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;

/** Receives the embedded cluster's metrics as they are registered, and reads the few that the service reports. */
final class JobMetrics implements MetricReporter {
    private final Multimap<Series, Metric> live = ArrayListMultimap.create();
    private final Map<String, ViewRows> retiredViews = new HashMap<>();
    private final BiConsumer<String, ViewRows> endedViews;
    private Samples retired = Samples.NONE;

    /** The consumer gets each view whose input has ended, when its task does. */
    JobMetrics(BiConsumer<String, ViewRows> endedViews) {
        this.endedViews = endedViews;
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}

    @Override
    public synchronized void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        seriesOf(name, group)
                .filter(series -> !live.containsEntry(series, metric))
                .ifPresent(series -> live.put(series, metric));
    }

    @Override
    public synchronized void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        seriesOf(name, group).filter(series -> live.remove(series, metric)).ifPresent(series -> {
            if (series.kind() == Kind.VIEW) {
                ViewRows rows = (ViewRows) valueOf(metric);
                retiredViews.put(series.label(), rows);
                if (rows.ended()) {
                    endedViews.accept(series.label(), rows);
                }
            } else {
                retired = new Samples(ImmutableListMultimap.of(series, valueOf(metric)))
                        .lasting()
                        .after(retired);
            }
        });
    }

    synchronized Optional<ViewRows> view(String name) {
        return live.get(new Series(Kind.VIEW, name)).stream()
                .map(metric -> (ViewRows) valueOf(metric))
                .findAny()
                .or(() -> Optional.ofNullable(retiredViews.get(name)));
    }

    synchronized Readings read() {
        return samples().after(retired).toReadings();
    }

    synchronized OptionalLong lastCheckpointId(JobID job) {
        Samples now = samples();
        // A restored checkpoint has an id too, but this run has not completed it.
        return now.largest(Kind.CHECKPOINT_COUNT, job.toString()) > 0
                ? OptionalLong.of((long) now.largest(Kind.CHECKPOINT_ID, job.toString()))
                : OptionalLong.empty();
    }

    synchronized boolean hasTaskManager() {
        return live.containsKey(new Series(Kind.TASK_MANAGER, ""));
    }

    private Samples samples() {
        return new Samples(ArrayListMultimap.create(Multimaps.transformValues(live, JobMetrics::valueOf)));
    }

    private static Optional<Series> seriesOf(String name, MetricGroup group) {
        Map<String, String> scope = group.getAllVariables();
        String[] path = group.getScopeComponents();
        if (scope.containsKey("<operator_name>")) {
            return Series.of(
                    scope.getOrDefault("<operator_name>", ""), path[path.length - 2], path[path.length - 1], name);
        }
        String job = scope.getOrDefault("<job_id>", "");
        return switch (name) {
            case "numberOfCompletedCheckpoints" -> Optional.of(new Series(Kind.CHECKPOINT_COUNT, job));
            case "lastCompletedCheckpointId" -> Optional.of(new Series(Kind.CHECKPOINT_ID, job));
            case "TotalMemorySegments" -> Optional.of(new Series(Kind.TASK_MANAGER, ""));
            default -> Optional.empty();
        };
    }

    private static Object valueOf(Metric metric) {
        return metric instanceof Counter counter ? counter.getCount() : ((Gauge<?>) metric).getValue();
    }
}
