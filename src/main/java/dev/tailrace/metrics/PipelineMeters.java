package dev.tailrace.metrics;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import dev.tailrace.connector.change.Op;
import dev.tailrace.pipeline.Definition;
import dev.tailrace.pipeline.Pipeline;
import dev.tailrace.pipeline.State;
import dev.tailrace.pipeline.Status;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Registers the {@code tailrace_*} meters, which read the status when they are scraped. */
@Singleton
final class PipelineMeters implements MeterBinder {
    private static final Duration ONE_SCRAPE = Duration.ofMillis(50);

    private final Supplier<Status> status;
    private final Definition definition;
    private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();

    PipelineMeters(Pipeline pipeline, Definition definition) {
        this.status = Suppliers.memoizeWithExpiration(
                () -> {
                    Status now = pipeline.status();
                    // A topic pattern matches topics that were not known at the start.
                    now.counts().rejected().keySet().forEach(this::countRejected);
                    return now;
                },
                ONE_SCRAPE);
        this.definition = definition;
    }

    @Produces
    @Singleton
    static MeterFilter pipelineLabel(Definition definition) {
        return MeterFilter.commonTags(
                List.of(Tag.of("pipeline", definition.settings().name())));
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        registries.add(registry);
        definition.rejectedTopics().forEach(this::countRejected);
        for (State state : State.values()) {
            gauge("pipeline.state", "1 for the state that the pipeline is in", now -> now.state() == state ? 1 : 0)
                    .tag("state", state.name())
                    .register(registry);
        }
        gauge("source.lag.seconds", "Age of the oldest change that may not have been read", Status::lagSeconds)
                .register(registry);
        gauge("snapshot.progress.ratio", "How much of the snapshot is done", Status::snapshotProgress)
                .register(registry);
        gauge(
                        "binlog.retention.left.seconds",
                        "Time until MySQL may purge the saved position",
                        Status::binlogRetentionLeftSeconds)
                .register(registry);
        gauge("checkpoint.age.seconds", "Time since the last complete checkpoint", PipelineMeters::checkpointAge)
                .register(registry);
        counter("restarts", "Jobs that failed and were started again", Status::restarts)
                .register(registry);
        counter(
                        "expired.changes",
                        "Changes whose earlier row had left the state, and so was not taken back",
                        now -> now.counts().expired())
                .register(registry);
        for (Op op : Op.values()) {
            counter(
                            "source.rows",
                            "Changes read from MySQL",
                            now -> now.counts().source().getOrDefault(op.code(), 0L))
                    .tag("op", op.code())
                    .register(registry);
        }
        for (String sink : definition.sinkNames()) {
            counter(
                            "sink.rows",
                            "Rows handed to a sink",
                            now -> now.counts().sinks().getOrDefault(sink, 0L))
                    .tag("sink", sink)
                    .register(registry);
        }
        for (String topic : definition.topicsRead()) {
            gauge(
                            "kafka.lag.records",
                            "Messages not yet read",
                            now -> now.kafkaLag()
                                    .getOrDefault(topic, now.state().isRunning() ? 0L : null))
                    .tag("topic", topic)
                    .register(registry);
        }
    }

    private void countRejected(String topic) {
        registries.forEach(counter(
                        "rejected.records",
                        "Records and rows that could not be used",
                        now -> now.counts().rejected().getOrDefault(topic, 0L))
                .tag("topic", topic)::register);
    }

    private static @Nullable Double checkpointAge(Status status) {
        Status.Checkpoint checkpoint = status.lastCheckpoint();
        return checkpoint == null
                ? null
                : Duration.between(checkpoint.time(), Instant.now()).toMillis() / 1000.0;
    }

    /** A value that is not known is NaN. */
    private Gauge.Builder<?> gauge(String name, String description, Function<Status, @Nullable Number> value) {
        return Gauge.builder("tailrace." + name, () -> requireNonNullElse(value.apply(status.get()), Double.NaN))
                .description(description);
    }

    private FunctionCounter.Builder<?> counter(String name, String description, ToLongFunction<Status> value) {
        return FunctionCounter.builder("tailrace." + name, status, current -> (double) value.applyAsLong(current.get()))
                .description(description);
    }
}
