package dev.tailrace.preflight;

import com.google.common.base.Joiner;
import com.google.common.collect.Sets;
import dev.tailrace.connector.jdbc.JdbcOptions;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.binlog.Cascades;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Queries;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.engine.CopiedTable;
import dev.tailrace.engine.Plan;
import dev.tailrace.engine.PlannedTable;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.TopicConfig;

/** What will not keep the job from running, and is likely to be regretted. */
public final class Warnings {
    private static final Duration SHORT_RETENTION = Duration.ofDays(1);

    private Warnings() {}

    /** Servers that cannot be asked are left out; {@link Preflight} reports those. */
    public static List<Problem> of(Plan plan, boolean firstStart) {
        List<Problem> warnings = new ArrayList<>(plan.traps());
        for (PlannedTable table : plan.sources()) {
            if (table.isCaptured()) {
                ask(() -> captured(plan, table, warnings));
            }
        }
        for (PlannedTable table : plan.sinks()) {
            if (table.keyedChangelog()) {
                ask(() -> topic(table, warnings));
            } else if (firstStart
                    && table.connector().equals(JdbcOptions.CONNECTOR)
                    && !table.key().isEmpty()) {
                target(table, warnings);
            }
        }
        return warnings;
    }

    private static void captured(Plan plan, PlannedTable table, List<Problem> warnings) {
        try (Session session = new Session(MySqlServer.of(table.options()))) {
            long retention = Long.parseLong(session.value("SELECT @@binlog_expire_logs_seconds"));
            if (retention != 0 && retention < SHORT_RETENTION.toSeconds()) {
                warnings.add(warning(
                        "MySQL keeps its binlog for only %d seconds, and a longer pause, outage or snapshot needs a repair"
                                .formatted(retention),
                        "run SET PERSIST binlog_expire_logs_seconds = 604800"));
            }
            TableName name = new CaptureOptions(table.options()).table().resolve(session);
            Set<TableName> parents = new Cascades(session, name).tables();
            if (!parents.isEmpty()) {
                boolean repairs =
                        plan.copiedTable().filter(CopiedTable::fromSnapshot).isPresent();
                warnings.add(warning(
                        "foreign keys cascade into %s from %s, and MySQL does not log what they do; after such a change the service %s"
                                .formatted(
                                        name,
                                        Joiner.on(", ").join(parents),
                                        repairs
                                                ? "repairs the topic by itself"
                                                : "stops, because it has no topic to repair"),
                        "change child rows by statements of their own, and make the foreign keys RESTRICT"));
            }
            plan.copiedTable()
                    .ifPresent(copied -> messageSize(copied.topic(), TableDefinition.read(session, name), warnings));
        }
    }

    private static void messageSize(TopicCopy copy, TableDefinition definition, List<Problem> warnings) {
        try (KafkaAdmin admin = new KafkaAdmin(copy.clientProperties())) {
            String limit = admin.topics().contains(copy.topic())
                    ? admin.topicSettings(copy.topic()).get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)
                    : admin.brokerSettings().get("message.max.bytes");
            long bytes = limit == null ? Long.MAX_VALUE : Long.parseLong(limit);
            definition.fields().stream()
                    .filter(field -> bytes < KafkaOptions.LARGEST_MESSAGE
                            && field.column().type().size() > bytes)
                    .findFirst()
                    .ifPresent(field -> warnings.add(warning(
                            "column `%s` can hold more than the %d bytes that the topic %s takes in a message"
                                    .formatted(field.name(), bytes, copy.topic()),
                            "if rows get that large, raise the topic's max.message.bytes")));
        }
    }

    private static void topic(PlannedTable table, List<Problem> warnings) {
        try (KafkaAdmin admin = new KafkaAdmin(KafkaOptions.clientProperties(table.options()))) {
            for (String topic : Sets.intersection(Set.copyOf(KafkaOptions.topics(table.options())), admin.topics())) {
                Map<String, String> settings = admin.topicSettings(topic);
                if (settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
                                .contains(TopicConfig.CLEANUP_POLICY_DELETE)
                        && !"-1".equals(settings.get(TopicConfig.RETENTION_MS_CONFIG))) {
                    warnings.add(warning(
                            "the topic %s deletes old messages, and then no longer holds every row".formatted(topic),
                            "run kafka-configs --alter --topic %s --add-config cleanup.policy=compact,min.compaction.lag.ms=604800000"
                                    .formatted(topic)));
                }
            }
        }
    }

    private static void target(PlannedTable table, List<Problem> warnings) {
        String name = Queries.quote(table.option("table-name"));
        try (TargetDatabase database = new TargetDatabase(table)) {
            if (database.hasRowsIn(table.option("table-name"))) {
                warnings.add(warning(
                        "%s has rows and the pipeline has no state, so those that the query does not give will stay"
                                .formatted(name),
                        "run TRUNCATE " + name + " first"));
            }
        } catch (SQLException missingOrReported) {
            // Nothing to add.
        }
    }

    private static void ask(Runnable question) {
        try {
            question.run();
        } catch (ProblemException reportedByPreflight) {
            // Nothing to add.
        }
    }

    private static Problem warning(String message, String fix) {
        return new Problem(ErrorCode.WARNING, message, fix);
    }
}
