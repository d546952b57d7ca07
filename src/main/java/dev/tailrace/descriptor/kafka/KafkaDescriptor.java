package dev.tailrace.descriptor.kafka;

import com.google.common.collect.Sets;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaSecrets;
import dev.tailrace.connector.kafka.KafkaSinkFactory;
import dev.tailrace.connector.kafka.KafkaSourceFactory;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.kafka.common.config.TopicConfig;

/** {@code kafka} and {@code upsert-kafka}. */
public final class KafkaDescriptor implements Descriptor {
    private final Map<String, String> clientProperties;

    /** The properties are those of the settings, which every table gets. */
    public KafkaDescriptor(Map<String, String> clientProperties) {
        this.clientProperties = clientProperties;
    }

    @Override
    public Map<String, String> withDefaults(ObjectIdentifier table, Map<String, String> written) {
        return KafkaSecrets.resolvedIn(KafkaOptions.withClientProperties(written, clientProperties));
    }

    @Override
    public DynamicTableSource source(DynamicTableFactory.Context table) {
        return KafkaSourceFactory.create(table);
    }

    @Override
    public DynamicTableSink sink(DynamicTableFactory.Context table) {
        return KafkaSinkFactory.create(table);
    }

    @Override
    public ContextResolvedTable asSink(ContextResolvedTable table) {
        return table.copy(Columns.lettingNullsThrough(table.getResolvedSchema(), false));
    }

    @Override
    public List<String> identity(PlannedTable table) {
        return List.of("kafka", table.option("topic"), table.option("topic-pattern"));
    }

    @Override
    public List<String> encodingOptions() {
        return List.of(
                "connector",
                "format",
                "value.format",
                "key.format",
                "key.fields",
                "debezium-json.envelope",
                "value.debezium-json.envelope");
    }

    @Override
    public List<Problem> check(Tables tables) {
        return TopicChecks.check(tables.sources(), tables.sinks());
    }

    @Override
    public List<Problem> checkFirstStart(Tables tables) {
        return TopicChecks.checkBeginnings(tables.sources());
    }

    /** Services may append to one topic, but a changelog describes one table. */
    @Override
    public List<Output> outputs(PlannedTable sink) {
        return KafkaOptions.topics(sink.options()).stream()
                .map(topic -> new Output(
                        TopicRegister.KIND,
                        topic,
                        !sink.updating() && !sink.keyedChangelog(),
                        () -> TopicChecks.registerOf(topic, sink)))
                .toList();
    }

    @Override
    public List<Problem> createMissing(Tables tables) {
        return TopicChecks.createMissing(tables.sinks());
    }

    @Override
    public void warn(Tables tables, Start start, Consumer<Problem> warnings) {
        tables.sinks().stream().filter(PlannedTable::keyedChangelog).forEach(table -> warnOfRetention(table, warnings));
    }

    @Override
    public Optional<Topics> topics(PlannedTable table) {
        return Optional.of(new Topics(
                table.option("topic") + table.option("topic-pattern"),
                KafkaOptions.topics(table.options()),
                KafkaOptions.clientProperties(table.options())));
    }

    private static void warnOfRetention(PlannedTable table, Consumer<Problem> warnings) {
        try (KafkaAdmin admin = new KafkaAdmin(KafkaOptions.clientProperties(table.options()))) {
            for (String topic : Sets.intersection(Set.copyOf(KafkaOptions.topics(table.options())), admin.topics())) {
                Map<String, String> settings = admin.topicSettings(topic);
                if (settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
                                .contains(TopicConfig.CLEANUP_POLICY_DELETE)
                        && !"-1".equals(settings.get(TopicConfig.RETENTION_MS_CONFIG))) {
                    warnings.accept(Problem.warning(
                            "the topic %s deletes old messages, and then no longer holds every row".formatted(topic),
                            "run kafka-configs --alter --topic %s --add-config cleanup.policy=compact,min.compaction.lag.ms=604800000"
                                    .formatted(topic)));
                }
            }
        }
    }
}
