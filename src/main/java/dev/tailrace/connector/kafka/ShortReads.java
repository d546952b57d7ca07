package dev.tailrace.connector.kafka;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads stretches of topics, outside any group. Its failures are those of Kafka's client. */
final class ShortReads implements AutoCloseable {
    private static final Duration PATIENCE = KafkaAdmin.TIMEOUT.multipliedBy(3);

    private final KafkaConsumer<byte[], byte[]> consumer;

    ShortReads(Map<String, String> clientProperties) {
        Map<String, Object> properties = new HashMap<>(KafkaOptions.forConsumer(clientProperties));
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        // The next request waits behind a fetch that finds nothing.
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5);
        properties.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, 10);
        properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) KafkaAdmin.TIMEOUT.toMillis());
        properties.put(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) KafkaAdmin.TIMEOUT.toMillis());
        consumer = new KafkaConsumer<>(properties);
    }

    List<TopicPartition> partitions(String topic) {
        return Lists.transform(
                consumer.partitionsFor(topic), partition -> new TopicPartition(topic, partition.partition()));
    }

    Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
        return consumer.beginningOffsets(partitions);
    }

    /** Before the first transaction that is still open. */
    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return consumer.endOffsets(partitions);
    }

    /** Hands over the committed messages between two places, and perhaps some more. */
    void read(
            Map<TopicPartition, Long> from,
            Map<TopicPartition, Long> to,
            Consumer<ConsumerRecord<byte[], byte[]>> each) {
        consumer.assign(to.keySet());
        consumer.resume(to.keySet());
        from.forEach(consumer::seek);
        Stopwatch silence = Stopwatch.createStarted();
        while (true) {
            consumer.pause(Maps.filterEntries(to, end -> consumer.position(end.getKey()) >= end.getValue())
                    .keySet());
            if (consumer.paused().size() == to.size()) {
                return;
            }
            for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofMillis(20))) {
                each.accept(message);
                silence.reset().start();
            }
            if (silence.elapsed().compareTo(PATIENCE) > 0) {
                throw new TimeoutException("the messages of " + to.keySet() + " did not come");
            }
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
