package dev.tailrace.connector.kafka;

import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** The stock enumerator, which also remembers its topics' ids. In a later topic of the same name, offsets mean nothing. */
final class TopicIdEnumerator implements SplitEnumerator<KafkaPartitionSplit, TopicIdEnumerator.Seen> {
    record Seen(KafkaSourceEnumState stock, Map<String, String> ids) {}

    private final SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock;
    private final Map<String, String> clientProperties;
    private final Map<String, String> ids;
    private final SplitEnumeratorContext<KafkaPartitionSplit> context;
    private final BitSet readersBehind = new BitSet();

    TopicIdEnumerator(
            SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            Map<String, String> clientProperties,
            Map<String, String> ids) {
        this.stock = stock;
        this.context = context;
        this.clientProperties = clientProperties;
        this.ids = new HashMap<>(ids);
    }

    @Override
    public void start() {
        ids.forEach((topic, id) -> {
            if (!idOf(topic).equals(id)) {
                throw ErrorCode.TOPIC_GAP.failure(
                        "the topic %s was deleted since it was last read".formatted(topic), Fixes.START_AGAIN);
            }
        });
        stock.start();
    }

    @Override
    public Seen snapshotState(long checkpointId) throws Exception {
        KafkaSourceEnumState state = stock.snapshotState(checkpointId);
        state.assignedSplits().forEach(split -> ids.computeIfAbsent(split.getTopic(), this::idOf));
        return new Seen(state, Map.copyOf(ids));
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        stock.handleSplitRequest(reader, host);
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        readersBehind.set(reader, ((Backlog.Report) event).behind());
        context.setIsProcessingBacklog(!readersBehind.isEmpty());
    }

    @Override
    public void addSplitsBack(List<KafkaPartitionSplit> splits, int reader) {
        stock.addSplitsBack(splits, reader);
    }

    @Override
    public void addReader(int reader) {
        stock.addReader(reader);
    }

    @Override
    public void close() throws IOException {
        stock.close();
    }

    private String idOf(String topic) {
        try (KafkaAdmin admin = new KafkaAdmin(clientProperties)) {
            return admin.topics().contains(topic)
                    ? admin.describe(topic).topicId().toString()
                    : "";
        }
    }

    record Serializer(SimpleVersionedSerializer<KafkaSourceEnumState> stock)
            implements SimpleVersionedSerializer<Seen> {
        private static final MapSerializer<String, String> IDS =
                new MapSerializer<>(StringSerializer.INSTANCE, StringSerializer.INSTANCE);

        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Seen seen) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            SimpleVersionedSerialization.writeVersionAndSerialize(stock, seen.stock(), out);
            IDS.serialize(seen.ids(), out);
            return out.getCopyOfBuffer();
        }

        @Override
        public Seen deserialize(int version, byte[] bytes) throws IOException {
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            return new Seen(SimpleVersionedSerialization.readVersionAndDeSerialize(stock, in), IDS.deserialize(in));
        }
    }
}
