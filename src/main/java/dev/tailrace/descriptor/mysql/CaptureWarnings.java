package dev.tailrace.descriptor.mysql;

import com.google.common.base.Joiner;
import dev.tailrace.connector.kafka.KafkaAdmin;
import dev.tailrace.connector.kafka.KafkaOptions;
import dev.tailrace.connector.kafka.TopicCopy;
import dev.tailrace.connector.mysql.CaptureOptions;
import dev.tailrace.connector.mysql.binlog.Binlog;
import dev.tailrace.connector.mysql.binlog.Cascades;
import dev.tailrace.connector.mysql.binlog.Retention;
import dev.tailrace.connector.mysql.schema.TableDefinition;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.connector.mysql.server.Session;
import dev.tailrace.connector.mysql.server.TableName;
import dev.tailrace.descriptor.Descriptor;
import dev.tailrace.descriptor.PlannedTable;
import dev.tailrace.problem.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.config.TopicConfig;

/** What is likely to be regretted about a captured table and its server. */
final class CaptureWarnings {
    private static final Duration SHORT_RETENTION = Duration.ofDays(1);

    private CaptureWarnings() {}

    static void of(PlannedTable table, Descriptor.Start start, Consumer<Problem> warnings) {
        MySqlServer server = MySqlServer.of(table.options());
        try (Session session = new Session(server)) {
            TableName name = new CaptureOptions(table.options()).table().resolve(session);
            // No event is read that would need the directory.
            long retention = new Retention(Binlog.of(server, session, name, List.of(), Path.of(""))).seconds();
            if (retention != 0 && retention < SHORT_RETENTION.toSeconds()) {
                warnings.accept(
                        Problem.warning(
                                "MySQL keeps its binlog for only %d seconds, and a longer pause, outage or snapshot needs a repair"
                                        .formatted(retention),
                                "run SET PERSIST binlog_expire_logs_seconds = 604800; on a hosted MySQL raise the provider's setting, such as 'binlog retention hours' on RDS"));
            }
            Set<TableName> parents = new Cascades(session, name).tables();
            if (!parents.isEmpty()) {

                warnings.accept(Problem.warning(
                        "foreign keys cascade into %s from %s, and MySQL does not log what they do; after such a change the service %s"
                                .formatted(
                                        name,
                                        Joiner.on(", ").join(parents),
                                        start.repairsUnasked()
                                                ? "repairs the topic by itself"
                                                : "stops, because it has no topic to repair"),
                        "change child rows by statements of their own, and make the foreign keys RESTRICT"));
            }
            start.copy().ifPresent(copy -> messageSize(copy, TableDefinition.read(session, name), warnings));
        }
    }

    private static void messageSize(TopicCopy copy, TableDefinition definition, Consumer<Problem> warnings) {
        try (KafkaAdmin admin = new KafkaAdmin(copy.clientProperties())) {
            String limit = admin.topics().contains(copy.topic())
                    ? admin.topicSettings(copy.topic()).get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)
                    : admin.brokerSettings().get("message.max.bytes");
            long bytes = limit == null ? Long.MAX_VALUE : Long.parseLong(limit);
            definition.fields().stream()
                    .filter(field -> bytes < KafkaOptions.LARGEST_MESSAGE
                            && field.column().type().size() > bytes)
                    .findFirst()
                    .ifPresent(field -> warnings.accept(Problem.warning(
                            "column `%s` can hold more than the %d bytes that the topic %s takes in a message"
                                    .formatted(field.name(), bytes, copy.topic()),
                            "if rows get that large, raise the topic's max.message.bytes")));
        }
    }
}
