package dev.tailrace.testbed;

import com.google.common.util.concurrent.Futures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A throwaway Kafka broker on a loopback port. New topics get six partitions. */
public final class Kafka {
    private final Scratch scratch;
    private final int port = Scratch.freePort();
    private final List<String> command = new ArrayList<>();
    private Child process;

    private Kafka(Scratch scratch) {
        this.scratch = scratch;
    }

    /** With the quick compiler only, which leaves more of a small machine to the service. */
    public static Kafka start(Scratch scratch) throws IOException {
        return start(scratch, scratch.directory("topics"));
    }

    /** On the topics that an earlier broker left in the directory, if it is not empty. */
    public static Kafka start(Scratch scratch, Path data) throws IOException {
        return start(scratch, data, List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"));
    }

    public static Kafka start(Scratch scratch, Path data, List<String> javaOptions) throws IOException {
        Kafka kafka = new Kafka(scratch);
        Path home = scratch.directory("kafka");
        Path configuration = Files.writeString(
                home.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
                advertised.listeners=PLAINTEXT://127.0.0.1:%1$d
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%2$d
                log.dirs=%3$s
                num.partitions=6
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                group.initial.rebalance.delay.ms=0
                log.cleaner.dedupe.buffer.size=16777216
                log.cleaner.backoff.ms=500
                transaction.abort.timed.out.transaction.cleanup.interval.ms=500
                """.formatted(kafka.port, Scratch.freePort(), data));
        kafka.command.addAll(List.of(
                Checkout.JAVA, "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + home, "-cp", Checkout.classPath("kafka")));
        kafka.command.addAll(javaOptions);
        List<String> format = new ArrayList<>(kafka.command);
        format.addAll(List.of(
                "kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + configuration));
        if (PathUtils.isEmptyDirectory(data)) {
            Child.run(format);
        }
        kafka.command.addAll(List.of("kafka.Kafka", configuration.toString()));
        kafka.startAgain();
        return kafka;
    }

    public String servers() {
        return "127.0.0.1:" + port;
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", servers()));
    }

    /** Its connections stay open, and nothing answers. */
    public void freeze(Duration time) throws IOException {
        String pid = String.valueOf(process.handle().pid());
        Child.run(List.of("sh", "-c", "kill -STOP " + pid));
        Await.sleep(time);
        Child.run(List.of("sh", "-c", "kill -CONT " + pid));
    }

    public void stop() {
        process.terminate();
    }

    public void kill() {
        process.kill();
    }

    public void startAgain() throws IOException {
        process = scratch.start(new ProcessBuilder(command));
        try (Admin admin = admin()) {
            process.await(
                    "Kafka answers",
                    Duration.ofMinutes(2),
                    () -> !admin.describeCluster()
                            .nodes()
                            .get(1, TimeUnit.SECONDS)
                            .isEmpty());
        }
    }

    /** A reader of committed messages from the start of every partition. */
    public KafkaConsumer<String, String> reader(String topic) {
        return reader(topic, "read_committed");
    }

    public KafkaConsumer<String, String> reader(String topic, String isolation) {
        KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        servers(),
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

    /** Every message that is committed now, each partition's in order. */
    public List<ConsumerRecord<String, String>> read(String topic) {
        List<ConsumerRecord<String, String>> messages = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = reader(topic)) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(50)).forEach(messages::add);
            }
        }
        return messages;
    }

    /** Waits until the topic exists and has a number of committed messages, and reads each of them only once. */
    public void await(String topic, int messages, Duration timeout) {
        try (KafkaConsumer<String, String> consumer = reader(topic)) {
            AtomicInteger seen = new AtomicInteger();
            Await.until(topic + " has " + messages + " messages", timeout, Duration.ZERO, () -> {
                if (consumer.assignment().isEmpty()) {
                    Await.sleep(Duration.ofMillis(50));
                    assignAll(consumer, topic);
                    return false;
                }
                return seen.addAndGet(consumer.poll(Duration.ofMillis(50)).count()) >= messages;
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
                Map.of("bootstrap.servers", servers()), new StringSerializer(), new StringSerializer())) {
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
