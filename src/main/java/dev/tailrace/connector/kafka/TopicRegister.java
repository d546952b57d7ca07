package dev.tailrace.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.connector.io.StateJson;
import dev.tailrace.connector.owner.Register;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A topic's register, which is a compacted topic beside it. One partition holds the entries. The other holds the
 * writers' progress, where an open transaction keeps no entry from being read. Any thread may call it.
 */
public final class TopicRegister implements Register {
    /** Matches the name of every register. */
    static final String NAMES = "tailrace-.*\\.owner";

    public static final String KIND = "topic";

    private static final int LONGEST_NAME = 249;
    private static final int ENTRIES = 0;
    private static final int NOTES = 1;
    private static final String LAYOUT = "layout";

    /** The last transaction that a writer has committed to the topic with that id. */
    record Note(String claim, String topicId, long number) {}

    private final String topic;
    private final String name;
    private final Map<String, String> clientProperties;
    private final boolean keysMustStay;
    private final KafkaAdmin admin;
    private @Nullable ShortReads reads;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private boolean exists;
    private Map<String, String> entries = Map.of();
    private long entriesEnd = -1;

    /** Keys must stay if the topic is a changelog whose partitions they choose. */
    public TopicRegister(String topic, Map<String, String> clientProperties, boolean keysMustStay) {
        this.topic = topic;
        this.name = topicFor(topic).name();
        this.clientProperties = clientProperties;
        this.keysMustStay = keysMustStay;
        this.admin = new KafkaAdmin(clientProperties);
    }

    /** Its name does not start with the topic's, or readers that go by a pattern would take it for data. */
    public static WantedTopic topicFor(String topic) {
        String name = "tailrace-" + topic + ".owner";
        return new WantedTopic(
                name.length() <= LONGEST_NAME
                        ? name
                        : "tailrace-" + Hashing.sha256().hashString(topic, UTF_8) + ".owner",
                Optional.of(2),
                Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT),
                // Every commit adds a note, and every start reads them all.
                Map.of(
                        TopicConfig.SEGMENT_MS_CONFIG,
                                String.valueOf(Duration.ofHours(4).toMillis()),
                        TopicConfig.DELETE_RETENTION_MS_CONFIG,
                                String.valueOf(Duration.ofHours(1).toMillis())));
    }

    @Override
    public synchronized Map<String, String> read() {
        return call(() -> {
            long end = endOf(ENTRIES);
            if (end != entriesEnd) {
                entries = Map.copyOf(fold(ENTRIES, end));
                entriesEnd = end;
            }
            return entries;
        });
    }

    @Override
    public void put(String entry, String text) {
        send(message(ENTRIES, entry, text));
    }

    @Override
    public void remove(String entry) {
        send(message(ENTRIES, entry, null));
    }

    @Override
    public boolean isVacated() {
        Optional<String> id = admin.find(topic).map(found -> found.topicId().toString());
        return id.isEmpty()
                || layout().filter(pinned -> !pinned.topicId().equals(id.get())).isPresent();
    }

    @Override
    public void claimed() {
        KeyLayout layout = layoutToPin(admin.describe(topic));
        if (!layout().equals(Optional.of(layout))) {
            put(LAYOUT, StateJson.write(layout));
        }
    }

    /** Throws if the topic's keys are past keeping in order. Changes nothing. */
    public void checkLayout() {
        admin.find(topic).ifPresent(this::layoutToPin);
    }

    Optional<KeyLayout> layout() {
        return Optional.ofNullable(read().get(LAYOUT)).map(text -> StateJson.read(text, KeyLayout.class));
    }

    /** By writer, the newest last. It lacks those behind a transaction that is still open. */
    synchronized Map<String, Note> notes() {
        return call(() -> Maps.transformValues(fold(NOTES, endOf(NOTES)), text -> StateJson.read(text, Note.class)));
    }

    /** For the writer's own transaction, or for {@link #send}. */
    ProducerRecord<byte[], byte[]> noting(String writer, Note note) {
        return message(NOTES, writer, StateJson.write(note));
    }

    synchronized void send(ProducerRecord<byte[], byte[]> message) {
        if (!exists) {
            topicFor(topic).createIfMissing(admin);
            exists = true;
        }
        try {
            producer = producer == null ? newProducer() : producer;
            Uninterruptibles.getUninterruptibly(producer.send(message));
        } catch (ExecutionException | KafkaException e) {
            throw KafkaErrors.toException(e);
        }
    }

    KafkaAdmin admin() {
        return admin;
    }

    @Override
    public synchronized void close() {
        admin.close();
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
        if (reads != null) {
            reads.close();
        }
    }

    private synchronized KeyLayout layoutToPin(TopicDescription described) {
        KeyLayout whole = new KeyLayout(
                described.topicId().toString(), described.partitions().size());
        Optional<KeyLayout> pinned = layout().filter(old -> old.topicId().equals(whole.topicId()));
        if (pinned.equals(Optional.of(whole))
                || TopicEnds.of(admin, List.of(described)).sum() == 0) {
            return whole;
        }
        return pinned.orElseGet(() -> keysMustStay ? call(() -> KeyLayout.foundIn(described, reads())) : whole);
    }

    /** Zero if there is no register. */
    private long endOf(int partition) {
        exists = exists || admin.find(name).isPresent();
        try {
            return exists
                    ? Iterables.getOnlyElement(reads().ends(List.of(new TopicPartition(name, partition)))
                            .values())
                    : 0;
        } catch (TimeoutException e) {
            // A consumer waits for a deleted topic as it does for a silent broker.
            exists = admin.find(name).isPresent();
            if (exists) {
                throw e;
            }
            return 0;
        }
    }

    private Map<String, String> fold(int number, long end) {
        Map<String, String> newest = new LinkedHashMap<>();
        if (end > 0) {
            TopicPartition partition = new TopicPartition(name, number);
            reads().read(reads().starts(List.of(partition)), Map.of(partition, end), message -> {
                String key = new String(message.key(), UTF_8);
                newest.remove(key);
                if (message.value() != null) {
                    newest.put(key, new String(message.value(), UTF_8));
                }
            });
        }
        return newest;
    }

    private ProducerRecord<byte[], byte[]> message(int partition, String key, @Nullable String text) {
        return new ProducerRecord<>(name, partition, key.getBytes(UTF_8), text == null ? null : text.getBytes(UTF_8));
    }

    private ShortReads reads() {
        reads = reads == null ? new ShortReads(clientProperties) : reads;
        return reads;
    }

    private KafkaProducer<byte[], byte[]> newProducer() {
        int patience = (int) KafkaAdmin.TIMEOUT.toMillis();
        Map<String, Object> properties = new HashMap<>(clientProperties);
        properties.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        properties.putAll(Map.of(
                ProducerConfig.ACKS_CONFIG,
                "all",
                // A message that comes twice does no harm, and asking for a producer id delays the start.
                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                false,
                ProducerConfig.LINGER_MS_CONFIG,
                0,
                ProducerConfig.RETRY_BACKOFF_MS_CONFIG,
                10,
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                patience,
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                3 * patience,
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                3 * patience));
        BrokerProbe.skipSilentBrokers(properties);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private static <T> T call(Supplier<T> client) {
        try {
            return client.get();
        } catch (OffsetOutOfRangeException e) {
            throw KafkaErrors.toException(new TimeoutException("a topic changed while it was read"));
        } catch (KafkaException e) {
            throw KafkaErrors.toException(e);
        }
    }
}
