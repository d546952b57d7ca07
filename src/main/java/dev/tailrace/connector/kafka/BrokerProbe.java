package dev.tailrace.connector.kafka;

import static java.util.stream.Collectors.joining;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.FindCoordinatorRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/**
 * Asks brokers what Kafka's own clients keep to themselves: which of them answer, what they can do, and what this
 * client may do to a topic that does not exist yet. Its failures are problems.
 */
public final class BrokerProbe implements AutoCloseable {
    private static final String SERVERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

    /** How much slower than the first a broker may be. */
    private static final Duration GRACE = Duration.ofMillis(300);

    /** A start opens a dozen clients. */
    private static final Cache<String, String> ANSWERING =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(5)).build();

    private final ApiVersions versions = new ApiVersions();
    private final Metrics metrics = new Metrics();
    private final List<Node> nodes = new ArrayList<>();
    private final NetworkClient client;

    public BrokerProbe(Map<?, ?> clientProperties) {
        try {
            AdminClientConfig config = new AdminClientConfig(clientProperties);
            ClientUtils.parseAndValidateAddresses(config)
                    .forEach(address ->
                            nodes.add(new Node(-1 - nodes.size(), address.getHostString(), address.getPort())));
            client = ClientUtils.createNetworkClient(
                    config,
                    "tailrace-probe",
                    metrics,
                    "probe",
                    new LogContext(),
                    versions,
                    Time.SYSTEM,
                    1,
                    (int) KafkaAdmin.TIMEOUT.toMillis(),
                    new ManualMetadataUpdater(nodes),
                    new DefaultHostResolver());
        } catch (KafkaException e) {
            throw KafkaErrors.toException(e);
        }
    }

    /**
     * Leaves the silent brokers out of a client's first contacts. It picks one of them at random, and would wait for
     * it as long as for any request.
     */
    static void skipSilentBrokers(Map<? super String, ? super String> clientProperties) {
        String listed = String.valueOf(clientProperties.get(SERVERS));
        if (!listed.contains(",")) {
            return;
        }
        String answering = ANSWERING.getIfPresent(listed);
        if (answering == null) {
            try (BrokerProbe probe = new BrokerProbe(clientProperties)) {
                answering = probe.connect(GRACE).stream()
                        .map(node -> Utils.formatAddress(node.host(), node.port()))
                        .collect(joining(","));
            }
            ANSWERING.put(listed, answering);
        }
        clientProperties.put(SERVERS, answering);
    }

    /** Brokers can since Kafka 3.0. */
    public boolean listsTransactions() {
        return versions.get(anyBroker().idString()).apiVersion(ApiKeys.LIST_TRANSACTIONS) != null;
    }

    /** For each topic, which of the wanted rights this client lacks. A broker that does not tell is given the benefit of the doubt. */
    public Map<String, Set<AclOperation>> lacking(Map<String, Set<AclOperation>> wanted) {
        MetadataResponse answer = (MetadataResponse) ask(new MetadataRequest.Builder(new MetadataRequestData()
                .setTopics(MetadataRequest.convertToMetadataRequestTopic(wanted.keySet()))
                .setAllowAutoTopicCreation(false)
                .setIncludeTopicAuthorizedOperations(tellsRights())));
        Map<String, Set<AclOperation>> lacking = new TreeMap<>();
        for (MetadataResponse.TopicMetadata topic : answer.topicMetadata()) {
            Set<AclOperation> missing = new TreeSet<>(wanted.getOrDefault(topic.topic(), Set.of()));
            if (topic.error() != Errors.TOPIC_AUTHORIZATION_FAILED) {
                missing.removeIf(right -> !has(topic, AclOperation.DESCRIBE) || has(topic, right));
            }
            if (!missing.isEmpty()) {
                lacking.put(topic.topic(), missing);
            }
        }
        return lacking;
    }

    public boolean mayUseGroup(String id) {
        return !refuses(CoordinatorType.GROUP, id, Errors.GROUP_AUTHORIZATION_FAILED);
    }

    public boolean mayUseTransactionalId(String id) {
        return !refuses(CoordinatorType.TRANSACTION, id, Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }

    @Override
    public void close() {
        client.close();
        metrics.close();
    }

    private boolean tellsRights() {
        return versions.get(anyBroker().idString()).latestUsableVersion(ApiKeys.METADATA) >= 8;
    }

    private static boolean has(MetadataResponse.TopicMetadata topic, AclOperation right) {
        return (topic.authorizedOperations() & (1 << right.code())) != 0;
    }

    private boolean refuses(CoordinatorType type, String id, Errors refusal) {
        return ask(new FindCoordinatorRequest.Builder(
                        new FindCoordinatorRequestData().setKeyType(type.id()).setKey(id)))
                .errorCounts()
                .containsKey(refusal);
    }

    private AbstractResponse ask(AbstractRequest.Builder<?> request) {
        try {
            return NetworkClientUtils.sendAndReceive(
                            client,
                            client.newClientRequest(anyBroker().idString(), request, Time.SYSTEM.milliseconds(), true),
                            Time.SYSTEM)
                    .responseBody();
        } catch (IOException e) {
            throw KafkaErrors.toException(new TimeoutException(e.getMessage()));
        }
    }

    private Node anyBroker() {
        return connect(Duration.ZERO).get(0);
    }

    /** Those that answer within a time after the first. */
    private List<Node> connect(Duration grace) {
        long deadline = Time.SYSTEM.milliseconds() + KafkaAdmin.TIMEOUT.toMillis();
        while (true) {
            long now = Time.SYSTEM.milliseconds();
            List<Node> ready = new ArrayList<>();
            for (Node node : nodes) {
                AuthenticationException refused = client.authenticationException(node);
                if (refused != null) {
                    throw KafkaErrors.toException(refused);
                }
                if (client.ready(node, now)) {
                    ready.add(node);
                }
            }
            deadline = ready.isEmpty() ? deadline : Math.min(deadline, now + grace.toMillis());
            if (ready.isEmpty() && now >= deadline) {
                throw KafkaErrors.toException(new TimeoutException("no broker could be reached in time"));
            }
            if (ready.size() == nodes.size() || now >= deadline) {
                return ready;
            }
            client.poll(10, now);
        }
    }
}
