package dev.tailrace.descriptor.kafka;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.KafkaSecrets;
import dev.tailrace.connector.kafka.KafkaSinkFactory;
import dev.tailrace.connector.kafka.KafkaSourceFactory;
import dev.tailrace.connector.kafka.TopicRegister;
import dev.tailrace.connector.kafka.TopicSample;
import dev.tailrace.connector.owner.Output;
import dev.tailrace.descriptor.Columns;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.descriptor.Tables;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.Suggestions;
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
import org.apache.kafka.common.config.SaslConfigs;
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
        Map<String, String> options = KafkaOptions.withClientProperties(written, clientProperties);
        Optional.ofNullable(KafkaOptions.clientProperties(options).get(SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL))
                .ifPresent(KafkaDescriptor::allowTokensFrom);
        return KafkaSecrets.resolvedIn(options);
    }

    /** Kafka's client wants the address named twice, for programs in which strangers configure it. */
    private static void allowTokensFrom(String url) {
        System.getProperties()
                .merge("org.apache.kafka.sasl.oauthbearer.allowed.urls", url, (allowed, more) -> allowed + "," + more);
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
        if (start.first()) {
            tables.sources().forEach(table -> warnOfAbsentColumns(table, warnings));
        }
    }

    @Override
    public Optional<Topics> topics(PlannedTable table) {
        return Optional.of(new Topics(
                table.option("topic") + table.option("topic-pattern"),
                KafkaOptions.topics(table.options()),
                KafkaOptions.clientProperties(table.options())));
    }

    private static void warnOfAbsentColumns(PlannedTable table, Consumer<Problem> warnings) {
        Set<String> found = KafkaOptions.topics(table.options()).stream()
                .flatMap(topic -> TopicSample.fieldsOf(topic, table.options()).stream())
                .collect(toSet());
        List<String> fromTheKey = KafkaOptions.UPSERT_CONNECTOR.equals(table.connector())
                ? table.key()
                : Splitter.on(';').trimResults().splitToList(table.option("key.fields"));
        for (String column : found.isEmpty() ? List.<String>of() : table.columns()) {
            if (!found.contains(column) && !fromTheKey.contains(column)) {
                warnings.accept(new Problem(
                        ErrorCode.WARNING,
                        "none of the newest messages of `%s` has a field `%s`, so that column would be NULL"
                                .formatted(table, column),
                        Suggestions.nearMiss(column, Sets.difference(found, Set.copyOf(table.columns())))
                                .map("did you mean `%s`?"::formatted)
                                .orElse("correct its name, unless the field is rare or new; names are case-sensitive"),
                        table.definition().locateName(column)));
            }
        }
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
