package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Stops a reader whose input is not whole. It belongs to the task's thread, except where it says otherwise. */
public final class TopicGaps {
    /** Has a gauge for each topic: the time, in seconds, before which its messages were not read, or zero. */
    public static final String METRIC_GROUP = "readSince";

    private static final long LEAST_MILLIS_BETWEEN_PROOFS = 2000;

    /** What a running reader may be behind in knowing that it is at the end. */
    private static final long GRACE_MILLIS = 5000;

    private final TopicSource.Spec spec;
    private final MetricGroup metrics;
    private final Map<TopicPartition, Partition> partitions = new HashMap<>();
    private final Map<String, Optional<Compaction>> compactions = new HashMap<>();
    private final Map<String, AtomicLong> readSince = new HashMap<>();
    private volatile long millisBetweenProofs = Long.MAX_VALUE;
    private long fetchBegan;

    TopicGaps(TopicSource.Spec spec, MetricGroup metrics) {
        this.spec = spec;
        this.metrics = metrics.addGroup(METRIC_GROUP);
    }

    public static Problem beginningGone(String topic) {
        return new Problem(
                ErrorCode.TOPIC_GAP,
                "retention has removed the beginning of the changelog %s, so the rows that have not changed since are missing from it"
                        .formatted(topic),
                "delete the topic and have its writer publish it anew, with cleanup.policy=compact; or, if part of the table will do, choose where to begin with 'scan.startup.mode' = 'timestamp'");
    }

    /** Comes before any message of these. */
    void begin(List<KafkaPartitionSplit> splits) {
        try (KafkaAdmin admin = new KafkaAdmin(spec.clientProperties())) {
            Map<TopicPartition, LogPlace> starts = admin.places(
                    splits.stream().map(KafkaPartitionSplit::getTopicPartition).toList(), OffsetSpec.earliest());
            for (KafkaPartitionSplit split : splits) {
                Optional<Compaction> compaction = compactions.computeIfAbsent(
                        split.getTopic(), topic -> spec.changelog() ? Compaction.of(topic, admin) : Optional.empty());
                compaction.ifPresent(limits -> millisBetweenProofs = Longs.constrainToRange(
                        limits.tombstoneLife() / 100, LEAST_MILLIS_BETWEEN_PROOFS, millisBetweenProofs));
                partitions.put(
                        split.getTopicPartition(),
                        new Partition(split, requireNonNull(starts.get(split.getTopicPartition())), compaction));
                publishSince(split.getTopic());
            }
        }
    }

    /** How often the brokers must confirm that a quiet partition is read to its end. Any thread may ask. */
    long millisBetweenProofs() {
        return millisBetweenProofs;
    }

    /** The messages that follow were asked for at that time. */
    void fetchBegan(long millis) {
        fetchBegan = millis;
    }

    void read(TopicPartition partition, ConsumerRecord<?, ?> message) {
        requireNonNull(partitions.get(partition)).read(message);
    }

    /** All before the offset has been read. The time, unless it is zero, is one at which nothing lay behind it. */
    void reached(TopicPartition partition, long offset, long endAtMillis) {
        requireNonNull(partitions.get(partition)).reached(offset, endAtMillis);
    }

    ReadSplit withTrail(KafkaPartitionSplit split) {
        Partition read = requireNonNull(partitions.get(split.getTopicPartition()));
        return new ReadSplit(split, new ReadSplit.Trail(read.wholeAt, read.epoch, read.since));
    }

    private void publishSince(String topic) {
        AtomicLong seconds = readSince.computeIfAbsent(topic, name -> {
            AtomicLong shown = new AtomicLong();
            metrics.gauge(RejectedRecords.metricOfTopic(name), (Gauge<Long>) shown::get);
            return shown;
        });
        seconds.set(partitions.values().stream()
                        .filter(partition -> partition.id.topic().equals(topic))
                        .mapToLong(partition -> partition.since)
                        .max()
                        .orElse(0)
                / 1000);
    }

    private final class Partition {
        private final TopicPartition id;
        private final @Nullable Compaction compaction;
        private long next;
        private long wholeAt = System.currentTimeMillis();
        private long grace = GRACE_MILLIS;
        private int epoch = LogPlace.NO_EPOCH;
        private long since;

        Partition(KafkaPartitionSplit split, LogPlace start, Optional<Compaction> compaction) {
            this.id = split.getTopicPartition();
            this.compaction = compaction.orElse(null);
            this.next = split.getStartingOffset();
            if (split instanceof ReadSplit begun && next >= 0) {
                resume(begun.trail(), start);
            } else if (start.offset() > 0 && spec.changelog() && spec.fromTheStart()) {
                throw beginningGone(id.topic()).toException();
            } else if (start.offset() > 0 || next > 0) {
                // Until the first message tells better.
                since = wholeAt;
            }
        }

        private void resume(ReadSplit.Trail trail, LogPlace start) {
            if (new LogPlace(next, trail.epoch()).isBefore(start)) {
                throw ErrorCode.TOPIC_GAP.failure(
                        "%s has lost the messages that were read from it, as when a broker loses its disk, and others have their offsets"
                                .formatted(id),
                        Fixes.START_AGAIN);
            }
            epoch = trail.epoch();
            since = trail.since();
            if (trail.wholeAt() > 0) {
                wholeAt = trail.wholeAt();
                grace = 0;
            }
        }

        void read(ConsumerRecord<?, ?> message) {
            if (epoch == LogPlace.NO_EPOCH && message.timestamp() > 0 && message.timestamp() < since) {
                since = message.timestamp();
                publishSince(id.topic());
            }
            epoch = message.leaderEpoch().orElse(LogPlace.NO_EPOCH);
            if (compaction != null) {
                skipTo(message.offset(), compaction);
                next++;
                // What is unread came later.
                wholeAt = Math.max(wholeAt, Math.min(message.timestamp(), fetchBegan));
                if (spec.key().isEmpty() && System.currentTimeMillis() - message.timestamp() > compaction.lag()) {
                    throw ErrorCode.TOPIC_GAP.failure(
                            "the topic %s is compacted, so changes may be missing from it, and its table declares no key to rebuild them by"
                                    .formatted(id.topic()),
                            "add PRIMARY KEY (...) NOT ENFORCED to the table, and " + Fixes.START_AGAIN);
                }
            }
        }

        void reached(long offset, long endAtMillis) {
            if (compaction != null) {
                skipTo(offset, compaction);
                if (endAtMillis > 0) {
                    wholeAt = endAtMillis;
                    grace = GRACE_MILLIS;
                }
            }
        }

        /** An offset with no message held a transaction's marker, a replaced message or a tombstone, and nothing tells which. */
        private void skipTo(long offset, Compaction limits) {
            if (next >= 0 && offset > next && fetchBegan - wholeAt - grace > limits.tombstoneLife()) {
                throw ErrorCode.TOPIC_GAP.failure(
                        "deletes may be missing from %s between the offsets %d and %d: it was last read to its end at %s, and compaction keeps a tombstone for only %d ms"
                                .formatted(id, next, offset, Instant.ofEpochMilli(wholeAt), limits.tombstoneLife()),
                        Fixes.START_AGAIN + "; raise the topic's delete.retention.ms to survive longer pauses");
            }
            next = offset;
        }
    }
}
