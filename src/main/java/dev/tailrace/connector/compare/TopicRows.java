package dev.tailrace.connector.compare;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tailrace.connector.json.MessageFormat;
import dev.tailrace.connector.json.UnreadableMessage;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaErrors;
import dev.tailrace.connector.kafka.TopicCopy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a topic as the states of its rows: for each message the key, and the row as JSON or null if it is gone. */
public final class TopicRows implements AutoCloseable {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int EMPTY_POLLS_PER_CHECK = 200;
    private static final int OLDEST_ROWS = 1_000_000;

    /** Takes a row's state. */
    public interface Listener {
        void accept(byte[] key, byte @Nullable [] row);
    }

    private final TopicCopy topic;
    private final PolledValues values;
    private final KafkaConsumer<byte[], PolledValues.Value> consumer;
    private Map<TopicPartition, Long> ends = Map.of();
    private int emptyPolls;

    /** For a look at some messages, of which large ones pass through the system's temporary directory. */
    public TopicRows(TopicCopy topic) {
        this(topic, Path.of(System.getProperty("java.io.tmpdir")));
    }

    public TopicRows(TopicCopy topic, Path directory) {
        this.topic = topic;
        this.values = new PolledValues(directory);
        this.consumer = topic.openReader(values);
    }

    public static boolean hasMessages(TopicCopy topic) {
        try (TopicRows rows = new TopicRows(topic)) {
            AtomicBoolean found = new AtomicBoolean();
            rows.aimAtEnd(false);
            while (!found.get() && rows.read((key, row) -> found.set(true))) {}
            return found.get();
        } catch (KafkaException e) {
            throw KafkaErrors.explain(e).orElseThrow().toException();
        }
    }

    /** Whether any of its oldest rows has other columns than these. */
    public static boolean beginsWithOtherColumns(TopicCopy topic, Set<String> columns) {
        try (TopicRows rows = new TopicRows(topic)) {
            AtomicBoolean found = new AtomicBoolean();
            AtomicLong left = new AtomicLong(OLDEST_ROWS);
            rows.aimAtEnd(false);
            while (!found.get()
                    && left.get() > 0
                    && rows.read((key, row) -> {
                        left.decrementAndGet();
                        if (row != null && !columns.equals(Set.copyOf(JsonRows.fieldNames(row)))) {
                            found.set(true);
                        }
                    })) {}
            return found.get();
        }
    }

    /** With {@code openTransactions}, reading goes on until those that are open now have ended. */
    public void aimAtEnd(boolean openTransactions) {
        ends = endsNow(openTransactions ? IsolationLevel.READ_UNCOMMITTED : IsolationLevel.READ_COMMITTED);
    }

    /** Hands over some messages, and returns whether there are more before the end. */
    public boolean read(Listener listener) {
        if (ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
            return false;
        }
        values.close();
        ConsumerRecords<byte[], PolledValues.Value> messages = consumer.poll(Duration.ofMillis(50));
        emptyPolls = messages.isEmpty() ? emptyPolls + 1 : 0;
        if (emptyPolls == EMPTY_POLLS_PER_CHECK) {
            // A consumer waits for ever for brokers that are gone. This throws.
            emptyPolls = 0;
            endsNow(IsolationLevel.READ_UNCOMMITTED);
        }
        for (ConsumerRecord<byte[], PolledValues.Value> message : messages) {
            try {
                if (message.key() != null) {
                    listener.accept(
                            message.key(),
                            message.value() == null
                                    ? null
                                    : rowIn(message.value().read()));
                }
            } catch (IOException notOurs) {
                // Readers reject it, so it is no part of what they hold.
            }
        }
        return true;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private Map<TopicPartition, Long> endsNow(IsolationLevel isolation) {
        try (KafkaAdmin admin = new KafkaAdmin(topic.clientProperties())) {
            return admin.offsets(consumer.assignment(), OffsetSpec.latest(), isolation);
        }
    }

    private byte @Nullable [] rowIn(byte[] message) throws IOException {
        if (topic.format() == MessageFormat.UPSERT) {
            return message;
        }
        String field = topic.format().hasEnvelope() ? "after" : "data";
        byte[] row = null;
        try (JsonParser json = JSON.createParser(message)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
                if (isObject && name.equals("payload") && topic.format() == MessageFormat.CONNECT_JSON) {
                    continue;
                }
                int start = (int) json.currentTokenLocation().getByteOffset();
                json.skipChildren();
                if (isObject && name.equals(field)) {
                    row = Arrays.copyOfRange(
                            message, start, (int) json.currentLocation().getByteOffset());
                } else if (name.equals("op")) {
                    return json.getText().startsWith("-") ? null : row;
                }
            }
        }
        throw new UnreadableMessage("it has no op");
    }
}
