package dev.tailrace.connector.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tailrace.problem.Causes;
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
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Short questions to a Kafka cluster. Its failures are problems. */
public final class KafkaAdmin implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static final int TIMEOUT_MILLIS = (int) TIMEOUT.toMillis();

    private final Admin admin;

    public KafkaAdmin(Map<?, ?> clientProperties) {
        Map<String, Object> properties = new HashMap<>();
        clientProperties.forEach((key, value) -> properties.put(String.valueOf(key), value));
        properties.remove("group.id");
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        BrokerProbe.skipSilentBrokers(properties);
        try {
            admin = Admin.create(properties);
        } catch (KafkaException e) {
            throw KafkaErrors.toException(e);
        }
    }

    public Set<String> topics() {
        return await(admin.listTopics().names());
    }

    /** Empty if there is no such topic. */
    public Optional<TopicDescription> find(String topic) {
        return awaitUnless(
                        UnknownTopicOrPartitionException.class,
                        admin.describeTopics(List.of(topic)).allTopicNames())
                .map(found -> found.get(topic));
    }

    /** Changes nothing. Returns how many replicas it would have, or throws why it is refused. */
    int tryOut(NewTopic topic) {
        CreateTopicsResult tried = admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
        awaitUnless(TopicExistsException.class, tried.all());
        // Brokers tell only a client that may see a topic's settings.
        return awaitUnless(ApiException.class, tried.replicationFactor(topic.name()))
                .orElse(1);
    }

    /** A topic that exists is left as it is. */
    void create(NewTopic topic) {
        awaitUnless(
                TopicExistsException.class, admin.createTopics(List.of(topic)).all());
        // The brokers hear of it a moment after the controller.
        Stopwatch waited = Stopwatch.createStarted();
        while (find(topic.name()).isEmpty() && waited.elapsed().compareTo(TIMEOUT) < 0) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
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

    static List<TopicPartition> partitionsOf(TopicDescription topic) {
        return topic.partitions().stream()
                .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                .toList();
    }

    /** Whether retention has removed messages from it. Compaction leaves a partition's first offset alone. */
    public boolean isTrimmed(String topic) {
        return offsets(partitionsOf(describe(topic)), OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED)
                .values()
                .stream()
                .anyMatch(offset -> offset > 0);
    }

    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return Maps.transformValues(list(partitions, which, isolation), ListOffsetsResultInfo::offset);
    }

    /** Where the partitions start or end, with what is not committed. */
    Map<TopicPartition, LogPlace> places(Collection<TopicPartition> partitions, OffsetSpec which) {
        return Map.copyOf(Maps.transformValues(
                list(partitions, which, IsolationLevel.READ_UNCOMMITTED),
                found -> new LogPlace(found.offset(), found.leaderEpoch().orElse(LogPlace.NO_EPOCH))));
    }

    /** The groups of the sinks whose transactions on a topic the brokers still remember. Each has its sink's label in its name. */
    public List<String> pastWriters(String topic) {
        if (find(topic)
                .filter(found -> TopicEnds.of(this, List.of(found)).sum() > 0)
                .isEmpty()) {
            return List.of();
        }
        return await(admin.listGroups().valid()).stream()
                .map(GroupListing::groupId)
                .filter(group -> group.matches(".*-\\p{XDigit}{16}-\\d+-\\d+"))
                .filter(group ->
                        committedOffset(group, new TopicPartition(topic, 0)).isPresent())
                .toList();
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

    private Map<TopicPartition, ListOffsetsResultInfo> list(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return await(admin.listOffsets(Maps.toMap(partitions, partition -> which), new ListOffsetsOptions(isolation))
                .all());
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
            throw KafkaErrors.toException(e);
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
            throw KafkaErrors.toException(e);
        }
    }
}
