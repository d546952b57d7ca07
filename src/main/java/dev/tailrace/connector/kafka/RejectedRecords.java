package dev.tailrace.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Sends what cannot be used to a topic of its own, at least once. It connects only when there is something to send. */
public final class RejectedRecords implements AutoCloseable {
    public static final String METRIC_GROUP = "rejected";

    /** A cluster turns the dots in a metric's name into underscores, which topics have too. */
    private static final char DOT = '~';

    private final Map<String, Object> properties;
    private final MetricGroup metrics;
    private final Map<String, Counter> counters = new HashMap<>();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private @Nullable KafkaProducer<byte[], byte[]> producer;

    public RejectedRecords(Map<String, String> clientProperties, MetricGroup metrics) {
        this.properties = new HashMap<>(clientProperties);
        this.metrics = metrics.addGroup(METRIC_GROUP);
        properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, KafkaOptions.LARGEST_MESSAGE);
    }

    /** For a topic's records, or a pipeline's rows. */
    public static String topicFor(String name) {
        return name.replaceAll("[^a-zA-Z0-9._-]", "_") + ".rejected";
    }

    public static String metricOfTopic(String topic) {
        return topic.replace('.', DOT);
    }

    public static String topicOfMetric(String name) {
        return name.replace(DOT, '.');
    }

    public void send(
            String topic,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Iterable<Header> headers,
            Map<String, String> notes) {
        Counter counter = counters.computeIfAbsent(topic, this::create);
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, null, key, value, headers);
        notes.forEach((name, text) -> record.headers().add("tailrace." + name, text.getBytes(UTF_8)));
        if (producer == null) {
            BrokerProbe.skipSilentBrokers(properties);
            producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        }
        Future<?> unused = producer.send(record, (written, cause) -> failure.compareAndSet(null, cause));
        counter.inc();
    }

    /** To be called before anything records that the originals have been dealt with. */
    public void flush() {
        if (producer != null) {
            producer.flush();
        }
        Exception cause = failure.get();
        if (cause != null) {
            throw new KafkaException(cause);
        }
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
    }

    private Counter create(String topic) {
        try (KafkaAdmin admin = new KafkaAdmin(properties)) {
            WantedTopic.plain(
                            topic,
                            Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(KafkaOptions.LARGEST_MESSAGE)))
                    .createIfMissing(admin);
        }
        return metrics.counter(metricOfTopic(topic));
    }
}
