package dev.tailrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.table.PlanContext;
import jakarta.ws.rs.core.Context;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSink;
import org.apache.flink.streaming.connectors.kafka.table.SinkBufferFlushMode;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A {@code kafka} or {@code upsert-kafka} table, as the planner writes to it. It learns its key and its place from the plan. */
public final class KafkaTableSink extends KafkaDynamicSink implements PlanContext.Aware {
    private final SinkSpec spec;
    private PlanContext plan = PlanContext.NONE;

    KafkaTableSink(SinkSpec spec) {
        super(
                spec.physicalType(),
                spec.physicalType(),
                spec.key().format(),
                spec.value().format(),
                spec.key().positions(),
                spec.value().positions(),
                spec.keyPrefix(),
                spec.delivery().topics(),
                spec.delivery().topicPattern(),
                spec.delivery().properties(),
                spec.partitioner(),
                spec.delivery().guarantee(),
                false,
                SinkBufferFlushMode.DISABLED,
                spec.delivery().parallelism(),
                spec.delivery().transactionalIdPrefix(),
                spec.delivery().naming());
        this.spec = spec;
    }

    @Override
    public void bind(PlanContext plan) {
        this.plan = plan;
    }

    /** Whether the newest message of a key says all about its row, so that the topic may be compacted. */
    public boolean isKeyedChangelog(PlanContext.Input input) {
        return isChangelog()
                && Stream.of(spec.declaredKey(), input.derivedKey())
                        .anyMatch(
                                unique -> !unique.isEmpty() && keyColumns(input).containsAll(unique));
    }

    /** Empty unless its messages are keyed, and hold every column, in JSON that we can read back. */
    public Optional<TopicCopy> asCopy(
            PlanContext.Input input, List<Integer> sourceColumns, Optional<MessageFormat> encodedAs) {
        if (encodedAs.isPresent()) {
            return asCopy(input, sourceColumns, encodedAs.get(), JsonOptions.DEFAULT);
        }
        boolean whole = metadataKeys.isEmpty()
                && keyPrefix == null
                && spec.value().columns().size() == DataType.getFieldCount(physicalDataType);
        if (!whole
                || !isKeyedChangelog(input)
                || !(spec.value().format() instanceof JsonEncodingFormat value)
                || !spec.key().format().equals(SinkSpec.JSON_KEY)
                || value.options().omitNulls()) {
            return Optional.empty();
        }
        Optional<MessageFormat> format =
                switch (value.shape()) {
                    case PLAIN -> Optional.of(MessageFormat.UPSERT);
                    case CHANGELOG -> Optional.of(MessageFormat.CHANGELOG_JSON);
                    case DEBEZIUM -> Optional.of(MessageFormat.DEBEZIUM_JSON);
                    case CANAL, MAXWELL -> Optional.empty();
                };
        return format.flatMap(readable -> asCopy(input, sourceColumns, readable, value.options()));
    }

    private Optional<TopicCopy> asCopy(
            PlanContext.Input input, List<Integer> sourceColumns, MessageFormat format, JsonOptions json) {
        RowType type = (RowType) physicalDataType.getLogicalType();
        return spec.delivery()
                .onlyTopic()
                .map(topic -> new TopicCopy(
                        topic, Maps.fromProperties(properties), format, json, type, keyColumns(input), sourceColumns));
    }

    /** Whether its messages say where in MySQL a change comes from. */
    public boolean publishesOrigin() {
        return spec.updates() == SinkSpec.Updates.ENVELOPE;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return spec.updates() == SinkSpec.Updates.UPSERT
                ? ChangelogMode.upsert(false)
                : super.getChangelogMode(requested);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        SinkSpec.Part key = new SinkSpec.Part(spec.key().format(), keyColumns(plan.input()));
        boolean removesKeys =
                spec.updates() != SinkSpec.Updates.UPSERT && (plan.repairable() || isKeyedChangelog(plan.input()));
        return new SinkAssembly(spec, key, consumedDataType, metadataKeys, plan, removesKeys).build(context);
    }

    @Override
    public DynamicTableSink copy() {
        KafkaTableSink copy = new KafkaTableSink(spec);
        copy.applyWritableMetadata(metadataKeys, consumedDataType);
        copy.bind(plan);

        return copy;
    }

    private boolean isChangelog() {
        return !getChangelogMode(ChangelogMode.all()).containsOnly(RowKind.INSERT);
    }

    private List<Integer> keyColumns(PlanContext.Input input) {
        boolean derivable = isChangelog()
                && input.derivedKey().stream().allMatch(column -> column < DataType.getFieldCount(physicalDataType));
        return spec.key().columns().isEmpty() && derivable
                ? input.derivedKey()
                : spec.key().columns();
    }
}
