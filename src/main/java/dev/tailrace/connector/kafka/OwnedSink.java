package dev.tailrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.tailrace.connector.owner.Fence;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.connector.table.RunOptions;
import dev.tailrace.connector.table.RunOptionsSlot;
import jakarta.ws.rs.core.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * The stock sink, with its state as it is. It writes only while its topics are its own, and as their registers say.
 *
 * @param topics none if the rows choose them by a pattern
 * @param partitionsByKey whether messages have keys, and those choose their partitions
 * @param removesKeys whether a row that is taken back leaves no other under its message key
 */
record OwnedSink(
        KafkaSink<RowData> kafka, List<String> topics, boolean partitionsByKey, boolean removesKeys, RunOptionsSlot run)
        implements TwoPhaseCommittingStatefulSink<RowData, KafkaWriterState, KafkaCommittable>,
                SupportsPostCommitTopology<KafkaCommittable> {

    @Override
    public Writer createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public Writer restoreWriter(WriterInitContext context, Collection<KafkaWriterState> state) throws IOException {
        Map<String, String> properties = Maps.fromProperties(withoutSilentBrokers());
        KeyedRecords records = new KeyedRecords(StockFields.read(kafka, "recordSerializer"));
        StockFields.write(kafka, "recordSerializer", records);
        List<HeldTopic> held = new ArrayList<>();
        try {
            for (String topic : topics) {
                HeldTopic opened = HeldTopic.open(topic, properties, run.get());
                held.add(opened);
                records.writeTo(topic, describe(topic, opened.register()));
            }
            TwoPhaseCommittingStatefulSink<RowData, KafkaWriterState, KafkaCommittable> stock = kafka;
            return new Writer(stock.restoreWriter(context, state), records, held);
        } catch (IOException | RuntimeException e) {
            held.forEach(HeldTopic::close);
            throw e;
        }
    }

    @Override
    public Committer<KafkaCommittable> createCommitter(CommitterInitContext context) {
        withoutSilentBrokers();
        return kafka.createCommitter(context);
    }

    @Override
    public SimpleVersionedSerializer<KafkaCommittable> getCommittableSerializer() {
        return kafka.getCommittableSerializer();
    }

    @Override
    public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
        return kafka.getWriterStateSerializer();
    }

    @Override
    public void addPostCommitTopology(DataStream<CommittableMessage<KafkaCommittable>> committed) {
        kafka.addPostCommitTopology(committed);
    }

    /** Each operator has a copy of the stock sink to itself. */
    private Properties withoutSilentBrokers() {
        Properties properties = StockFields.read(kafka, "kafkaProducerConfig");
        BrokerProbe.skipSilentBrokers(properties);
        return properties;
    }

    private KeyedRecords.Topic describe(String topic, TopicRegister register) {
        int partitions = partitionsByKey && !register.isVacated()
                ? register.layout().map(KeyLayout::partitions).orElse(0)
                : 0;
        return new KeyedRecords.Topic(
                partitions,
                removesKeys && Compaction.of(topic, register.admin()).isPresent());
    }

    /** A batch job has no fence. */
    record HeldTopic(TopicRegister register, Optional<Fence> fence) {
        static HeldTopic open(String topic, Map<String, String> properties, RunOptions run) {
            TopicRegister register = new TopicRegister(topic, properties, false);
            return new HeldTopic(register, run.fence(new Output(TopicRegister.KIND, topic, false, () -> register)));
        }

        void close() {
            fence.ifPresentOrElse(Fence::close, register::close);
        }
    }

    static final class Writer implements PrecommittingStatefulSinkWriter<RowData, KafkaWriterState, KafkaCommittable> {
        private static final Context NO_TIME = new Context() {
            @Override
            public long currentWatermark() {
                return Long.MIN_VALUE;
            }

            @Override
            public @Nullable Long timestamp() {
                return null;
            }
        };

        private final PrecommittingStatefulSinkWriter<RowData, KafkaWriterState, KafkaCommittable> stock;
        private final KeyedRecords records;
        private final List<HeldTopic> topics;
        private long rows;
        private long rowsFlushed;

        private Writer(
                PrecommittingStatefulSinkWriter<RowData, KafkaWriterState, KafkaCommittable> stock,
                KeyedRecords records,
                List<HeldTopic> topics) {
            this.stock = stock;
            this.records = records;
            this.topics = topics;
        }

        HeldTopic firstTopic() {
            return topics.get(0);
        }

        /** How many it was given so far. */
        long rows() {
            return rows;
        }

        /** An exactly-once writer opens one at its start and never closes it, which costs a thread and connections with every job. */
        void closeStockAdmin() {
            Object admin = StockFields.read(stock, "adminClient");
            if (admin instanceof Admin opened) {
                opened.close(Duration.ZERO);
            }
        }

        @Override
        public void write(RowData row, Context context) throws IOException, InterruptedException {
            rows++;
            stock.write(row, context);
            if (records.hasOvertaken()) {
                stock.write(KeyedRecords.WAITING, NO_TIME);
            }
        }

        @Override
        public void flush(boolean endOfInput) throws IOException, InterruptedException {
            if (records.hasTombstone()) {
                stock.write(KeyedRecords.WAITING, NO_TIME);
            }
            // Before the flush, so that the last messages travel meanwhile.
            for (HeldTopic topic : topics) {
                topic.fence().ifPresent(rows == rowsFlushed ? Fence::checkLastSeen : Fence::check);
            }
            rowsFlushed = rows;
            stock.flush(endOfInput);
        }

        @Override
        public Collection<KafkaCommittable> prepareCommit() throws IOException, InterruptedException {
            return stock.prepareCommit();
        }

        @Override
        public List<KafkaWriterState> snapshotState(long checkpointId) throws IOException {
            return stock.snapshotState(checkpointId);
        }

        @Override
        public void close() throws Exception {
            try (stock) {
                topics.forEach(HeldTopic::close);
            }
        }
    }
}
