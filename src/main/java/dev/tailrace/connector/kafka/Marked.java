package dev.tailrace.connector.kafka;

import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A piece of the stock sink's state, with the marker that goes with it. */
record Marked<T>(T stock, ProgressMarkers.Marker marker) {
    record Serializer<T>(SimpleVersionedSerializer<T> stock) implements SimpleVersionedSerializer<Marked<T>> {
        @Override
        public int getVersion() {
            return 2;
        }

        @Override
        public byte[] serialize(Marked<T> marked) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            out.writeUTF(marked.marker().group());
            out.writeLong(marked.marker().number());
            out.writeUTF(marked.marker().topicId());
            marked.marker().ends().writeTo(out);
            SimpleVersionedSerialization.writeVersionAndSerialize(stock, marked.stock(), out);
            return out.getCopyOfBuffer();
        }

        @Override
        public Marked<T> deserialize(int version, byte[] bytes) throws IOException {
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            ProgressMarkers.Marker marker = new ProgressMarkers.Marker(
                    in.readUTF(),
                    in.readLong(),
                    in.readUTF(),
                    version < 2 ? TopicEnds.UNKNOWN : TopicEnds.readFrom(in));
            return new Marked<>(SimpleVersionedSerialization.readVersionAndDeSerialize(stock, in), marker);
        }
    }
}
