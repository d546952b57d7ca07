package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.connector.json.JsonEncodingFormat;
import dev.tailrace.connector.json.JsonOptions;
import dev.tailrace.connector.table.PlanContext;
import java.util.List;
import java.util.Optional;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaPartitioner;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.connectors.kafka.table.KafkaDynamicSink;
import org.apache.flink.streaming.connectors.kafka.table.SinkBufferFlushMode;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.DynamicTableSink.SinkRuntimeProvider;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Puts together what runs for a Kafka sink: the stock sink, with the pairing of updates before it, a guard around its
 * formats, and markers in its transactions.
 *
 * @param key the message key, which the plan may have derived
 * @param consumedType the table's columns, and behind them its metadata columns
 * @param removesKeys whether a row that is taken back leaves no other under its message key
 */
record SinkAssembly(
        SinkSpec spec,
        SinkSpec.Part key,
        DataType consumedType,
        List<String> metadataKeys,
        PlanContext plan,
        boolean removesKeys) {
    SinkRuntimeProvider build(DynamicTableSink.Context context) {
        return switch (spec.updates()) {
            case AS_ROWS -> sink(context, spec.physicalType(), key, spec.value());
            case UPSERT -> upserts(context);
            case ENVELOPE -> envelopes(context);
        };
    }

    private SinkRuntimeProvider upserts(DynamicTableSink.Context context) {
        RowType rowType = (RowType) consumedType.getLogicalType();
        return behind(
                new UpdateMerger(rowType, false, key.positions(), new UpsertRows()),
                rowType,
                sink(context, spec.physicalType(), key, spec.value()));
    }

    private SinkRuntimeProvider envelopes(DynamicTableSink.Context context) {
        RowType rowType = (RowType) consumedType.getLogicalType();
        JsonOptions json = ((JsonEncodingFormat) spec.value().format()).options();
        SinkSpec.Part keyBehindMessage = new SinkSpec.Part(
                key.format(), key.columns().stream().map(column -> column + 1).toList());
        return behind(
                new UpdateMerger(
                        rowType,
                        plan.input().hasOrigin(),
                        key.positions(),
                        new EnvelopeRows(rowType, spec.value().positions(), json)),
                (RowType) EnvelopeRows.withMessage(consumedType).getLogicalType(),
                sink(context, EnvelopeRows.withMessage(spec.physicalType()), keyBehindMessage, EnvelopeRows.MESSAGE));
    }

    private SinkV2Provider sink(
            DynamicTableSink.Context context, DataType physicalType, SinkSpec.Part messageKey, SinkSpec.Part value) {
        SinkV2Provider stock =
                (SinkV2Provider) stock(physicalType, messageKey, value).getSinkRuntimeProvider(context);
        SinkSpec.Delivery delivery = spec.delivery();
        OwnedSink owned = new OwnedSink(
                (KafkaSink<RowData>) stock.createSink(),
                List.copyOf(requireNonNullElse(delivery.topics(), List.of())),
                !messageKey.columns().isEmpty()
                        && spec.partitioner() == null
                        && !delivery.properties().containsKey(ProducerConfig.PARTITIONER_CLASS_CONFIG),
                removesKeys,
                plan.job().run());
        return SinkV2Provider.of(
                delivery.guarantee() == DeliveryGuarantee.EXACTLY_ONCE ? marked(owned) : owned, delivery.parallelism());
    }

    private KafkaDynamicSink stock(DataType physicalType, SinkSpec.Part messageKey, SinkSpec.Part value) {
        SinkSpec.Delivery delivery = spec.delivery();
        boolean keyed = !messageKey.columns().isEmpty();
        Optional<SizeGuard> guard = delivery.onlyTopic().map(topic -> new SizeGuard(delivery.properties(), topic));
        KafkaDynamicSink sink = new KafkaDynamicSink(
                physicalType,
                physicalType,
                keyed
                        ? guard.map(size -> size.watching(messageKey.format(), true))
                                .orElse(messageKey.format())
                        : null,
                guard.map(size -> size.watching(value.format(), false)).orElse(value.format()),
                messageKey.positions(),
                value.positions(),
                spec.keyPrefix(),
                delivery.topics(),
                delivery.topicPattern(),
                delivery.properties(),
                spec.partitioner() == null && plan.input().updating() && !keyed
                        ? new FirstPartition()
                        : spec.partitioner(),
                delivery.guarantee(),
                spec.updates() == SinkSpec.Updates.UPSERT,
                SinkBufferFlushMode.DISABLED,
                delivery.parallelism(),
                transactionalIdPrefix(),
                delivery.naming());
        sink.applyWritableMetadata(metadataKeys, physicalType);
        return sink;
    }

    private MarkedSink marked(OwnedSink owned) {
        if (owned.topics().isEmpty()) {
            throw new ValidationException(
                    "an exactly-once sink needs its topics by name; list them in 'topic', separated by semicolons");
        }
        return new MarkedSink(
                owned,
                transactionalIdPrefix(),
                new ProgressMarkers(
                        spec.delivery().properties(), owned.topics(), plan.job().run(), plan.repairable()));
    }

    /** Without the closing dash, the connector would take a longer prefix for its own. */
    private String transactionalIdPrefix() {
        return requireNonNullElse(spec.delivery().transactionalIdPrefix(), KafkaOptions.DEFAULT_PREFIX) + "-"
                + plan.label() + "-";
    }

    private static SinkRuntimeProvider behind(UpdateMerger pairing, RowType pairedType, SinkV2Provider sink) {
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext context, DataStream<RowData> rows) {
                int tasks = sink.getParallelism().orElse(rows.getParallelism());
                return rows.transform("Merge updates", InternalTypeInfo.of(pairedType), pairing)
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

    /** Updates with no key keep their order only within one partition. */
    private static final class FirstPartition implements KafkaPartitioner<RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public int partition(RowData row, byte[] key, byte[] value, String topic, int[] partitions) {
            return 0;
        }
    }
}
