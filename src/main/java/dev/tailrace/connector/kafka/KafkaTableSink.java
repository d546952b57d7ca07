package dev.tailrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.tailrace.connector.Placement;
import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.MessageFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSink;
import org.apache.flink.streaming.connectors.kafka.table.SinkBufferFlushMode;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A {@code kafka} or {@code upsert-kafka} table, as the planner writes to it. It learns its key and its place from the plan. */
public final class KafkaTableSink extends KafkaDynamicSink implements Placement.Aware {
    private final SinkSpec spec;
    private Placement placement = Placement.NONE;
    private boolean mendedByRepair;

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
    public void place(Placement placement) {
        this.placement = placement;
    }

    /** Whether the newest message of a key says all about its row, so that the topic may be compacted. */
    public boolean isKeyedChangelog() {
        return isChangelog()
                && Stream.of(spec.declaredKey(), placement.derivedKey())
                        .anyMatch(unique -> !unique.isEmpty() && keyColumns().containsAll(unique));
    }

    /** Empty unless its messages are keyed, and hold every column, in JSON that we can read back. */
    public Optional<TopicCopy> asCopy(List<Integer> sourceColumns, Optional<MessageFormat> encodedAs) {
        if (encodedAs.isPresent()) {
            return asCopy(sourceColumns, encodedAs.get(), JsonOptions.DEFAULT);
        }
        boolean whole = metadataKeys.isEmpty()
                && keyPrefix == null
                && spec.value().columns().size() == DataType.getFieldCount(physicalDataType);
        if (!whole
                || !isKeyedChangelog()
                || !(spec.value().format() instanceof JsonEncodingFormat value)
                || !spec.key().format().equals(SinkSpec.JSON_KEY)
                || value.options().omitNulls()) {
            return Optional.empty();
        }
        MessageFormat format =
                switch (value.shape()) {
                    case PLAIN -> MessageFormat.UPSERT;
                    case CHANGELOG -> MessageFormat.CHANGELOG_JSON;
                    case DEBEZIUM -> MessageFormat.DEBEZIUM_JSON;
                };
        return asCopy(sourceColumns, format, value.options());
    }

    private Optional<TopicCopy> asCopy(List<Integer> sourceColumns, MessageFormat format, JsonOptions json) {
        RowType type = (RowType) physicalDataType.getLogicalType();
        return spec.delivery()
                .onlyTopic()
                .map(topic -> new TopicCopy(
                        topic, Maps.fromProperties(properties), format, json, type, keyColumns(), sourceColumns));
    }

    /** A repair brings its topic in step with the table, wherever it stood. */
    public void mendedByRepair() {
        mendedByRepair = true;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return spec.updates() == SinkSpec.Updates.UPSERT
                ? ChangelogMode.upsert(false)
                : super.getChangelogMode(requested);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        SinkSpec.Part key = new SinkSpec.Part(spec.key().format(), keyColumns());
        return new SinkAssembly(spec, key, consumedDataType, metadataKeys, placement, mendedByRepair).build(context);
    }

    @Override
    public DynamicTableSink copy() {
        KafkaTableSink copy = new KafkaTableSink(spec);
        copy.applyWritableMetadata(metadataKeys, consumedDataType);
        copy.place(placement);
        copy.mendedByRepair = mendedByRepair;
        return copy;
    }

    private boolean isChangelog() {
        return !getChangelogMode(ChangelogMode.all()).containsOnly(RowKind.INSERT);
    }

    private List<Integer> keyColumns() {
        boolean derivable = isChangelog()
                && placement.derivedKey().stream()
                        .allMatch(column -> column < DataType.getFieldCount(physicalDataType));
        return spec.key().columns().isEmpty() && derivable
                ? placement.derivedKey()
                : spec.key().columns();
    }
}
