package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.tailrace.connector.Placement;
import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.json.JsonShape;
import dev.tailrace.connector.json.MessageFormat;
import jakarta.ws.rs.core.Context;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSink;
import org.apache.flink.streaming.connectors.kafka.table.SinkBufferFlushMode;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** The stock sink, put together only when the plan has told it its key and its transactional ids. */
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
        if (topics == null || topics.size() != 1) {
            return Optional.empty();
        }
        RowType type = (RowType) physicalDataType.getLogicalType();
        BiFunction<MessageFormat, JsonOptions, TopicCopy> copy = (format, json) -> new TopicCopy(
                topics.get(0), Maps.fromProperties(properties), format, json, type, keyColumns(), sourceColumns);
        if (encodedAs.isPresent()) {
            return Optional.of(copy.apply(encodedAs.get(), JsonOptions.DEFAULT));
        }
        boolean whole = metadataKeys.isEmpty()
                && keyPrefix == null
                && spec.value().columns().size() == type.getFieldCount();
        if (!whole
                || !isKeyedChangelog()
                || !(spec.value().format() instanceof JsonEncodingFormat value)
                || !spec.key().format().equals(new JsonEncodingFormat(JsonShape.PLAIN, JsonOptions.DEFAULT))
                || value.options().omitNulls()) {
            return Optional.empty();
        }
        return Optional.of(copy.apply(
                switch (value.shape()) {
                    case PLAIN -> MessageFormat.UPSERT;
                    case CHANGELOG -> MessageFormat.CHANGELOG_JSON;
                    case DEBEZIUM -> MessageFormat.DEBEZIUM_JSON;
                },
                value.options()));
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
        RowType rowType = (RowType) consumedDataType.getLogicalType();
        return switch (spec.updates()) {
            case AS_ROWS -> stock(context, physicalDataType, key, spec.value());
            case UPSERT ->
                behind(
                        new PairUpdates(rowType, key.positions(), new UpsertRows()),
                        rowType,
                        stock(context, physicalDataType, key, spec.value()));
            case ENVELOPE -> {
                EnvelopeRows rows = new EnvelopeRows(
                        rowType,
                        spec.value().positions(),
                        ((JsonEncodingFormat) spec.value().format()).options());
                SinkSpec.Part shiftedKey = new SinkSpec.Part(
                        key.format(),
                        key.columns().stream().map(column -> column + 1).toList());
                yield behind(
                        new PairUpdates(rowType, key.positions(), rows),
                        (RowType) EnvelopeRows.withMessage(consumedDataType).getLogicalType(),
                        stock(context, EnvelopeRows.withMessage(physicalDataType), shiftedKey, EnvelopeRows.MESSAGE));
            }
        };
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

    private SinkV2Provider stock(Context context, DataType physicalType, SinkSpec.Part key, SinkSpec.Part value) {
        SinkSpec.Delivery delivery = spec.delivery();
        boolean keyed = !key.columns().isEmpty();
        // Without the closing dash, the connector would take a longer prefix for its own.
        String prefix =
                requireNonNullElse(delivery.transactionalIdPrefix(), "tailrace") + "-" + placement.label() + "-";
        Optional<String> onlyTopic =
                Optional.ofNullable(topics).filter(named -> named.size() == 1).map(named -> named.get(0));
        Optional<SizeGuard> guard = onlyTopic.map(topic -> new SizeGuard(properties, topic));
        KafkaDynamicSink sink = new KafkaDynamicSink(
                physicalType,
                physicalType,
                keyed ? guard.map(size -> size.watching(key.format(), true)).orElse(key.format()) : null,
                guard.map(size -> size.watching(value.format(), false)).orElse(value.format()),
                key.positions(),
                value.positions(),
                keyPrefix,
                topics,
                topicPattern,
                properties,
                partitioner == null && placement.updating() && !keyed ? new FirstPartition() : partitioner,
                delivery.guarantee(),
                spec.updates() == SinkSpec.Updates.UPSERT,
                SinkBufferFlushMode.DISABLED,
                parallelism,
                prefix,
                delivery.naming());
        sink.applyWritableMetadata(metadataKeys, physicalType);
        SinkV2Provider provider = (SinkV2Provider) sink.getSinkRuntimeProvider(context);
        if (delivery.guarantee() != DeliveryGuarantee.EXACTLY_ONCE) {
            return provider;
        }
        if (topics == null) {
            throw new ValidationException(
                    "an exactly-once sink needs its topics by name; list them in 'topic', separated by semicolons");
        }
        ProgressMarkers markers =
                new ProgressMarkers(properties, topics.get(0), placement.job().directives(), mendedByRepair);
        return SinkV2Provider.of(
                new MarkedSink((KafkaSink<RowData>) provider.createSink(), prefix, markers), parallelism);
    }

    private SinkRuntimeProvider behind(PairUpdates pairing, RowType pairedType, SinkV2Provider sink) {
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext context, DataStream<RowData> rows) {
                int tasks = requireNonNullElse(parallelism, rows.getParallelism());
                return rows.transform("Pair updates", InternalTypeInfo.of(pairedType), pairing)
                        .setParallelism(tasks)
                        .sinkTo(sink.createSink())
                        .setParallelism(tasks);
            }

            @Override
            public Optional<Integer> getParallelism() {
                return sink.getParallelism();
            }
        };
    }

    @Override
    public DynamicTableSink copy() {
        KafkaTableSink copy = new KafkaTableSink(spec);
        copy.applyWritableMetadata(metadataKeys, consumedDataType);
        copy.place(placement);
        copy.mendedByRepair = mendedByRepair;
        return copy;
    }

    /** Updates with no key keep their order only within one partition. */
    private static final class FirstPartition implements KafkaPartitioner<RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public int partition(RowData row, byte[] key, byte[] value, String topic, int[] partitions) {
            return 0;
        }
    }
}
