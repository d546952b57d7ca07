package dev.tailrace.connector.kafka;

import java.io.IOException;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A partition that a reader has begun, with what it needs to tell whether the rest is whole. */
final class ReadSplit extends KafkaPartitionSplit {
    /**
     * Times are in milliseconds.
     *
     * @param wholeAt when compaction had not yet touched any message that is unread; zero if that is not known
     * @param epoch of the leader that wrote the last message that was read
     * @param since the time of the first message, if there were earlier ones that were not read; else zero
     */
    record Trail(long wholeAt, int epoch, long since) {
        static final Trail UNKNOWN = new Trail(0, LogPlace.NO_EPOCH, 0);
    }

    private final Trail trail;

    ReadSplit(KafkaPartitionSplit split, Trail trail) {
        super(
                split.getTopicPartition(),
                split.getStartingOffset(),
                split.getStoppingOffset().orElse(NO_STOPPING_OFFSET));
        this.trail = trail;
    }

    Trail trail() {
        return trail;
    }

    /** Also reads what the stock serializer saved. */
    record Serializer(SimpleVersionedSerializer<KafkaPartitionSplit> stock)
            implements SimpleVersionedSerializer<KafkaPartitionSplit> {
        /** Clear of the stock serializer's. */
        private static final int VERSION = 100;

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(KafkaPartitionSplit split) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(128);
            SimpleVersionedSerialization.writeVersionAndSerialize(stock, split, out);
            if (split instanceof ReadSplit begun) {
                out.writeLong(begun.trail.wholeAt());
                out.writeInt(begun.trail.epoch());
                out.writeLong(begun.trail.since());
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public KafkaPartitionSplit deserialize(int version, byte[] bytes) throws IOException {
            if (version < VERSION) {
                return new ReadSplit(stock.deserialize(version, bytes), Trail.UNKNOWN);
            }
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            KafkaPartitionSplit split = SimpleVersionedSerialization.readVersionAndDeSerialize(stock, in);
            return in.available() == 0
                    ? split
                    : new ReadSplit(split, new Trail(in.readLong(), in.readInt(), in.readLong()));
        }
    }
}
