package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.Problem;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Short questions to a Kafka cluster. Its failures are problems. */
public final class KafkaAdmin implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 5000;

    private final Admin admin;

    public KafkaAdmin(Map<?, ?> clientProperties) {
        Map<String, Object> properties = new HashMap<>();
        clientProperties.forEach((key, value) -> properties.put(String.valueOf(key), value));
        properties.remove("group.id");
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        try {
            admin = Admin.create(properties);
        } catch (KafkaException e) {
            throw explain(e);
        }
    }

    public Set<String> topics() {
        return await(admin.listTopics().names());
    }

    /** Partitions and replicas are the brokers' defaults. A topic that exists is left as it is. */
    public void createIfMissing(String topic, Map<String, String> configs) {
        if (!topics().contains(topic)) {
            NewTopic missing = new NewTopic(topic, Optional.empty(), Optional.empty()).configs(configs);
            awaitUnless(
                    TopicExistsException.class,
                    admin.createTopics(List.of(missing)).all());
        }
    }

    public TopicDescription describe(String topic) {
        return requireNonNull(
                await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic));
    }

    /** Empty if this client may not see them. */
    public Map<String, String> topicSettings(String topic) {
        return settings(new ConfigResource(ConfigResource.Type.TOPIC, topic));
    }

    /** Of any one broker. Empty if this client may not see them. */
    public Map<String, String> brokerSettings() {
        return settings(new ConfigResource(
                ConfigResource.Type.BROKER,
                await(admin.describeCluster().nodes()).iterator().next().idString()));
    }

    /** The sum of the offsets at which a topic's partitions start. */
    long firstOffsets(String topic) {
        List<TopicPartition> partitions = describe(topic).partitions().stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return Maps.transformValues(
                await(admin.listOffsets(Maps.toMap(partitions, partition -> which), new ListOffsetsOptions(isolation))
                        .all()),
                ListOffsetsResult.ListOffsetsResultInfo::offset);
    }

    /** Not the stable one: the client leaves that out of its answer while a transaction is open on it. */
    OptionalLong committedOffset(String group, TopicPartition partition) {
        OffsetAndMetadata offset = await(admin.listConsumerGroupOffsets(
                                group, new ListConsumerGroupOffsetsOptions().timeoutMs(6 * TIMEOUT_MILLIS))
                        .partitionsToOffsetAndMetadata())
                .get(partition);
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset.offset());
    }

    /** Aborts whatever is open under a transactional id. */
    void fence(String transactionalId) {
        await(admin.fenceProducers(List.of(transactionalId)).all().thenApply(done -> transactionalId));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Map<String, String> settings(ConfigResource resource) {
        return awaitUnless(
                        AuthorizationException.class,
                        admin.describeConfigs(List.of(resource)).all())
                .stream()
                .flatMap(found -> requireNonNull(found.get(resource)).entries().stream())
                .filter(entry -> entry.value() != null)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private static <T> T await(Future<T> answer) {
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(answer));
        } catch (ExecutionException e) {
            throw explain(e);
        }
    }

    /** Empty if the request failed in that way, or has no result. */
    private static <T> Optional<T> awaitUnless(Class<? extends KafkaException> harmless, Future<T> answer) {
        try {
            return Optional.ofNullable(Uninterruptibles.getUninterruptibly(answer));
        } catch (ExecutionException e) {
            if (Causes.find(e, harmless).isPresent()) {
                return Optional.empty();
            }
            throw explain(e);
        }
    }

    private static RuntimeException explain(Exception failure) {
        return KafkaErrors.explain(failure)
                .<RuntimeException>map(Problem::toException)
                .orElseGet(() -> new IllegalStateException(failure));
    }
}
