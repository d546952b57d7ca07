package dev.tailrace.connector.kafka;

import dev.tailrace.connector.change.RowKey;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaSourceReader;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The stock source's enumerator, splits and reader, with our handling of each record. */
public record TopicSource(KafkaSource<RowData> stock, Spec spec)
        implements Source<RowData, KafkaPartitionSplit, TopicIdEnumerator.Seen> {
    /**
     * How records become rows.
     *
     * @param fromTheStart whether a first start is meant to get all of the topic
     * @param formatOptions what the format's options start with
     */
    record Spec(
            Map<String, String> clientProperties,
            RecordRows rows,
            RowKey key,
            boolean changelog,
            boolean fromTheStart,
            String format,
            String formatOptions,
            boolean rejectsUnreadable)
            implements Serializable {}

    @Override
    public SourceReader<RowData, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
        spec.rows().open(new DeserializationSchema.InitializationContext() {
            @Override
            public MetricGroup getMetricGroup() {
                return context.metricGroup();
            }

            @Override
            public UserCodeClassLoader getUserCodeClassLoader() {
                return context.getUserCodeClassLoader();
            }
        });

        KafkaSourceReaderMetrics metrics = new KafkaSourceReaderMetrics(context.metricGroup());
        TopicGaps gaps = new TopicGaps(spec, context.metricGroup());
        TopicEmitter emitter = new TopicEmitter(spec, context.metricGroup(), gaps);
        FutureCompletingBlockingQueue<RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>>> queue =
                new FutureCompletingBlockingQueue<>();
        KafkaSourceFetcherManager fetcher = new KafkaSourceFetcherManager(
                queue,
                () -> new PositionedFetches(
                        spec.clientProperties(), spec.rows(), context, metrics, emitter.reached(), gaps),
                finished -> {});
        Backlog backlog = new Backlog(context, emitter.reached().values());
        return new KafkaSourceReader<>(
                queue,
                fetcher,
                emitter,
                Configuration.fromMap(KafkaOptions.forConsumer(spec.clientProperties())),
                context,
                metrics) {
            @Override
            public void addSplits(List<KafkaPartitionSplit> splits) {
                gaps.begin(splits);
                super.addSplits(splits);
            }

            @Override
            public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
                InputStatus status = super.pollNext(output);
                emitter.releaseAtEnd();
                if (status != InputStatus.MORE_AVAILABLE) {
                    backlog.whenIdle();
                }
                return status;
            }

            @Override
            protected void onSplitFinished(Map<String, KafkaPartitionSplitState> finished) {
                super.onSplitFinished(finished);
                finished.values().forEach(split -> emitter.finish(split.getTopicPartition()));
            }

            @Override
            public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
                backlog.review();
                return super.snapshotState(checkpointId).stream()
                        .map(emitter::settle)
                        .<KafkaPartitionSplit>map(gaps::withTrail)
                        .toList();
            }

            @Override
            public void close() throws Exception {
                try (emitter) {
                    super.close();
                }
            }
        };
    }

    @Override
    public Boundedness getBoundedness() {
        return stock.getBoundedness();
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, TopicIdEnumerator.Seen> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return new TopicIdEnumerator(
                withoutSilentBrokers().createEnumerator(context), context, spec.clientProperties(), Map.of());
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, TopicIdEnumerator.Seen> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, TopicIdEnumerator.Seen state) throws IOException {
        return new TopicIdEnumerator(
                withoutSilentBrokers().restoreEnumerator(context, state.stock()),
                context,
                spec.clientProperties(),
                state.ids());
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new ReadSplit.Serializer(stock.getSplitSerializer());
    }

    @Override
    public SimpleVersionedSerializer<TopicIdEnumerator.Seen> getEnumeratorCheckpointSerializer() {
        return new TopicIdEnumerator.Serializer(stock.getEnumeratorCheckpointSerializer());
    }

    /** The enumerator has a copy of the stock source to itself. */
    private KafkaSource<RowData> withoutSilentBrokers() {
        Properties properties = StockFields.read(stock, "props");
        BrokerProbe.skipSilentBrokers(properties);
        return stock;
    }
}
