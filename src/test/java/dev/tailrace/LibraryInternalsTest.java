package dev.tailrace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import java.io.IOException;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the code takes from a library beyond its API. If one of these fails after an upgrade, change the named class. */
final class LibraryInternalsTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            OwnedSink         | org.apache.flink.connector.kafka.sink.ExactlyOnceKafkaWriter             | adminClient | org.apache.kafka.clients.admin.Admin
            OwnedSink         | org.apache.flink.connector.kafka.sink.KafkaSink                          | kafkaProducerConfig | java.util.Properties
            OwnedSink         | org.apache.flink.connector.kafka.sink.KafkaSink                          | recordSerializer | org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema
            TopicSource       | org.apache.flink.connector.kafka.source.KafkaSource                      | props       | java.util.Properties
            PositionedFetches | org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader | consumer    | org.apache.kafka.clients.consumer.KafkaConsumer
            """)
    void aPrivateFieldIsStillThere(String user, Class<?> owner, String field, Class<?> type)
            throws NoSuchFieldException {
        assertThat(owner.getDeclaredField(field).getType()).as(user).isAssignableTo(type);
    }

    /** The planner's messages that a script can provoke are in PlannerTest. */
    @ParameterizedTest(name = "{0}: {2}")
    @CsvSource(delimiter = '|', textBlock = """
            JobFailures     | org.apache.flink.runtime.checkpoint.CheckpointFailureReason               | Failure to finalize checkpoint
            JobFailures     | org.apache.flink.runtime.checkpoint.CheckpointFailureReason               | Asynchronous task checkpoint failed
            JobFailures     | org.apache.flink.runtime.checkpoint.CheckpointFailureReason               | IO-problem detected
            JobFailures     | org.apache.flink.runtime.checkpoint.Checkpoints                           | Failed to rollback to checkpoint
            JobFailures     | org.apache.flink.runtime.checkpoint.Checkpoints                           | Cannot map checkpoint
            JobFailures     | org.apache.flink.runtime.checkpoint.Checkpoints                           | Max parallelism mismatch
            JobFailures     | org.apache.flink.core.fs.FileSystem                                       | Hadoop is not in the classpath
            SqlErrors       | org.apache.flink.table.planner.connectors.DynamicSourceUtils              | Querying an unbounded table
            StateIdentity   | org.apache.flink.streaming.runtime.translators.SinkTransformationTranslator$SinkExpander | 'Sink Committer: '
            ClusterJobWatch | org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics$RestAPICheckpointType | SYNC_SAVEPOINT
            KafkaErrors     | org.apache.kafka.clients.ClientUtils                                      | No resolvable bootstrap urls
            KafkaErrors     | org.apache.kafka.common.protocol.Errors                                   | transaction.max.timeout.ms
            """)
    void aMessageStillHasItsWords(String user, String speaker, String words) throws IOException {
        assertThat(constantsOf(speaker).contains(words))
                .as("%s still says it", speaker)
                .isTrue();
        String ours = Iterables.getOnlyElement(ArchitectureTest.CLASSES.stream()
                        .filter(type -> type.getSimpleName().equals(user))
                        .toList())
                .getName();
        assertThat(constantsOf(ours).toLowerCase(Locale.ROOT).contains(words.toLowerCase(Locale.ROOT)))
                .as("%s looks for it", user)
                .isTrue();
    }

    private static String constantsOf(String className) throws IOException {
        return Resources.toString(Resources.getResource(className.replace('.', '/') + ".class"), ISO_8859_1);
    }
}
