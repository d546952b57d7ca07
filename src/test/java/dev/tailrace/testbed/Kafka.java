package dev.tailrace.testbed;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Futures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Throwaway Kafka brokers on loopback ports, of which the first is the controller too. New topics get six partitions. */
public final class Kafka {
    private static final List<String> QUICK_JVM = List.of("-Xmx512m", "-XX:TieredStopAtLevel=1");
    private static final Pattern REMOVAL = Pattern.compile("\"op\":\"(d|-D|-U)\"");

    private final List<KafkaBroker> brokers;

    private Kafka(List<KafkaBroker> brokers) throws IOException {
        this.brokers = brokers;
        startAgain();
    }

    /**
     * With the quick compiler only, which leaves more of a small machine to the service.
     *
     * @param settings of the broker, each as name=value
     */
    public static Kafka start(Scratch scratch, String... settings) throws IOException {
        return cluster(scratch, 1, settings);
    }

    /** On the topics that an earlier broker left in the directory, if it is not empty. */
    public static Kafka start(Scratch scratch, Path data) throws IOException {
        return start(scratch, data, QUICK_JVM);
    }

    public static Kafka start(Scratch scratch, Path data, List<String> javaOptions) throws IOException {
        return new Kafka(List.of(new KafkaBroker(scratch, KafkaBroker.Cluster.of("kafka", 1, javaOptions), 1, data)));
    }

    /** Kafka's own topics are on every broker. Others get one replica by default, as on any cluster. */
    public static Kafka cluster(Scratch scratch, int size, String... settings) throws IOException {
        return start(scratch, KafkaBroker.Cluster.of("kafka", size, QUICK_JVM, settings));
    }

    public static Kafka start(Scratch scratch, List<String> javaOptions, String... settings) throws IOException {
        return start(
                scratch,
                KafkaBroker.Cluster.of(
                        "kafka",
                        1,
                        Stream.concat(QUICK_JVM.stream(), javaOptions.stream()).toList(),
                        settings));
    }

    /** The last release before transactions could be listed. */
    public static Kafka version28(Scratch scratch) throws IOException {
        return start(scratch, KafkaBroker.Cluster.of("kafka-2.8", 1, QUICK_JVM));
    }

    private static Kafka start(Scratch scratch, KafkaBroker.Cluster cluster) throws IOException {
        List<KafkaBroker> brokers = new ArrayList<>();
        for (int id = 1; id <= cluster.size(); id++) {
            brokers.add(new KafkaBroker(scratch, cluster, id, scratch.directory("topics")));
        }
        return new Kafka(brokers);
    }

    /** They are numbered from 1. */
    public KafkaBroker broker(int id) {
        return brokers.get(id - 1);
    }

    public String servers() {
        return brokers.stream().map(KafkaBroker::address).collect(joining(","));
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", firstServer()));
    }

    /** The tests' own clients know only the broker that no test silences on its own. */
    private String firstServer() {
        return broker(1).address();
    }

    /** Its connections stay open, and nothing answers. */
    public void freeze(Duration time) throws IOException {
        for (KafkaBroker broker : brokers) {
            broker.freeze();
        }
        Await.sleep(time);
        for (KafkaBroker broker : brokers) {
            broker.thaw();
        }
    }

    public void stop() {
        Lists.reverse(brokers).forEach(KafkaBroker::stop);
    }

    public void kill() {
        brokers.forEach(KafkaBroker::kill);
    }

    /** Starts those that are not running, and waits for all. */
    public void startAgain() throws IOException {
        for (KafkaBroker broker : brokers) {
            broker.launch();
        }
        for (KafkaBroker broker : brokers) {
            broker.awaitCluster(brokers.size());
        }
    }

    /** Kills a broker, and starts it again without its partitions. The cluster's metadata stays. */
    public void loseDisk(int id) throws IOException {
        broker(id).kill();
        broker(id).wipe();
        startAgain();
    }

    public void addPartitions(String topic, int more) {
        int count = describe(topic).partitions().size() + more;
        call(admin -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(count)))
                .all());
        Await.until(
                "the partitions are there",
                Duration.ofMinutes(1),
                () -> describe(topic).partitions().size() == count);
    }

    public TopicDescription describe(String topic) {
        return call(admin -> admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic);
    }

    public void configure(String topic, Map<String, String> settings) {
        call(admin -> admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        settings.entrySet().stream()
                                .map(setting -> new AlterConfigOp(
                                        new ConfigEntry(setting.getKey(), setting.getValue()),
                                        AlterConfigOp.OpType.SET))
                                .toList()))
                .all());
    }

    public void delete(String topic) {
        call(admin -> admin.deleteTopics(List.of(topic)).all());
        Await.until(
                "Kafka has dropped " + topic,
                Duration.ofMinutes(1),
                () -> !call(admin -> admin.listTopics().names()).contains(topic));
    }

    /** A reader of committed messages from the start of every partition. */
    public KafkaConsumer<String, String> reader(String topic) {
        return reader(topic, "read_committed");
    }

    public KafkaConsumer<String, String> reader(String topic, String isolation) {
        KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        firstServer(),
                        "isolation.level",
                        isolation,
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        "50"),
                new StringDeserializer(),
                new StringDeserializer());
        assignAll(consumer, topic);
        return consumer;
    }

    /** Every change that is committed now, each partition's in order. A tombstone behind a delete is no further change. */
    public List<ConsumerRecord<String, String>> read(String topic) {
        return readWithTombstones(topic).stream().filter(changes()).toList();
    }

    /** Takes a topic's messages in their order. */
    private static Predicate<ConsumerRecord<String, String>> changes() {
        Set<String> removed = new HashSet<>();
        return message -> {
            boolean wasRemoved = removed.remove(message.key());
            if (message.value() != null && REMOVAL.matcher(message.value()).find()) {
                removed.add(message.key());
            }
            return message.value() != null || !wasRemoved;
        };
    }

    public List<ConsumerRecord<String, String>> readWithTombstones(String topic) {
        List<ConsumerRecord<String, String>> messages = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = reader(topic)) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(50)).forEach(messages::add);
            }
        }
        return messages;
    }

    /** Waits until the topic exists and has a number of committed changes, and reads each of them only once. */
    public void await(String topic, int messages, Duration timeout) {
        try (KafkaConsumer<String, String> consumer = reader(topic)) {
            AtomicLong seen = new AtomicLong();
            Predicate<ConsumerRecord<String, String>> changes = changes();
            Await.until(topic + " has " + messages + " messages", timeout, Duration.ZERO, () -> {
                if (consumer.assignment().isEmpty()) {
                    Await.sleep(Duration.ofMillis(50));
                    assignAll(consumer, topic);
                    return false;
                }
                return seen.addAndGet(Streams.stream(consumer.poll(Duration.ofMillis(50)))
                                .filter(changes)
                                .count())
                        >= messages;
            });
        }
    }

    private static void assignAll(KafkaConsumer<?, ?> consumer, String topic) {
        consumer.assign(consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
    }

    /** The key, or any value, may be null. */
    public void write(String topic, String key, String... values) {
        write(Stream.of(values).map(value -> new ProducerRecord<>(topic, key, value)));
    }

    public void write(Stream<ProducerRecord<String, String>> records) {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", firstServer()), new StringSerializer(), new StringSerializer())) {
            records.map(producer::send).toList().forEach(Futures::getUnchecked);
        }
    }

    public void create(String topic, int partitions) {
        create(topic, partitions, Map.of());
    }

    public void create(String topic, int partitions, Map<String, String> settings) {
        call(admin -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all());
    }

    public <T> T call(Function<Admin, Future<T>> request) {
        try (Admin admin = admin()) {
            return Futures.getUnchecked(request.apply(admin));
        }
    }
}
