package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** How long the partitions of a sink's topics were. A log never gets shorter, unless a broker has lost part of it. */
record TopicEnds(Map<TopicPartition, LogPlace> places) {
    static final TopicEnds UNKNOWN = new TopicEnds(Map.of());

    static TopicEnds of(KafkaAdmin admin, List<TopicDescription> topics) {
        return new TopicEnds(admin.places(
                topics.stream()
                        .flatMap(topic -> KafkaAdmin.partitionsOf(topic).stream())
                        .toList(),
                OffsetSpec.latest()));
    }

    long sum() {
        return places.values().stream().mapToLong(LogPlace::offset).sum();
    }

    /** A partition that no longer has all that it had. */
    Optional<TopicPartition> lostSince(TopicEnds earlier, KafkaAdmin admin) {
        List<TopicPartition> underNewLeader = new ArrayList<>();
        for (Map.Entry<TopicPartition, LogPlace> then : earlier.places.entrySet()) {
            LogPlace now = places.getOrDefault(
                    then.getKey(), new LogPlace(0, then.getValue().epoch()));
            if (now.offset() < then.getValue().offset()) {
                return Optional.of(then.getKey());
            }
            if (now.epoch() != then.getValue().epoch()) {
                underNewLeader.add(then.getKey());
            }
        }
        return admin.places(underNewLeader, OffsetSpec.earliest()).entrySet().stream()
                .filter(start ->
                        requireNonNull(earlier.places.get(start.getKey())).isBefore(start.getValue()))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    void writeTo(DataOutput out) throws IOException {
        out.writeInt(places.size());
        for (Map.Entry<TopicPartition, LogPlace> end : places.entrySet()) {
            out.writeUTF(end.getKey().topic());
            out.writeInt(end.getKey().partition());
            out.writeLong(end.getValue().offset());
            out.writeInt(end.getValue().epoch());
        }
    }

    static TopicEnds readFrom(DataInput in) throws IOException {
        Map<TopicPartition, LogPlace> places = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            places.put(new TopicPartition(in.readUTF(), in.readInt()), new LogPlace(in.readLong(), in.readInt()));
        }
        return new TopicEnds(places);
    }
}
