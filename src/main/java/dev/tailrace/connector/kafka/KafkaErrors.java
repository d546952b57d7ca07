package dev.tailrace.connector.kafka;

import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Fixes;
import dev.tailrace.problem.Problem;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownProducerIdException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Tells the failures of Kafka's clients that will pass from those that need a person. */
public final class KafkaErrors {
    private KafkaErrors() {}

    public static Optional<Problem> explain(Throwable failure) {
        String said = Causes.rootMessage(failure);
        if (has(failure, AuthenticationException.class, AuthorizationException.class)) {
            return refused(
                    said, "check the client's credentials, and grant it the rights that docs/operations.md lists");
        }
        Optional<OffsetOutOfRangeException> gap = Causes.find(failure, OffsetOutOfRangeException.class);
        if (gap.isPresent()) {
            return Optional.of(new Problem(
                    ErrorCode.TOPIC_GAP,
                    "Kafka no longer has the next message to read, at %s; retention removed it, or the topic was replaced"
                            .formatted(gap.get().offsetOutOfRangePartitions()),
                    "fill the topic again, then " + Fixes.START_AGAIN));
        }
        if (has(failure, RecordTooLargeException.class)) {
            return refused(said, "raise the producer's max.request.size and the topic's max.message.bytes");
        }
        if (said.contains("transaction.max.timeout.ms")) {
            return refused(said, "set TAILRACE_KAFKA_PROPERTIES_TRANSACTION_TIMEOUT_MS to what the brokers allow");
        }
        if (has(
                failure,
                InvalidRecordException.class,
                InvalidTimestampException.class,
                RecordBatchTooLargeException.class)) {
            return refused(said, "make the topic's settings and the messages agree; a compacted topic needs a key");
        }
        if (has(failure, UnsupportedVersionException.class, UnsupportedForMessageFormatException.class)) {
            return refused(said, "upgrade the brokers to Kafka 3.0 or later");
        }
        if (has(
                failure,
                PolicyViolationException.class,
                InvalidConfigurationException.class,
                InvalidReplicationFactorException.class,
                InvalidPartitionsException.class,
                InvalidRequestException.class)) {
            return refused(said, "have the topic created with settings that the brokers allow");
        }
        // A broker's name that does not resolve is reported as a wrong option, but DNS comes and goes.
        if (has(failure, RetriableException.class) || said.startsWith("No resolvable bootstrap urls")) {
            return Optional.of(new Problem(
                    ErrorCode.KAFKA_UNREACHABLE,
                    "Kafka does not answer: " + said,
                    "check the brokers and their addresses"));
        }
        if (has(failure, ConfigException.class, InvalidTopicException.class)) {
            return refused(said, "correct the table's Kafka options");
        }
        return Causes.find(failure, KafkaException.class)
                .map(other ->
                        new Problem(ErrorCode.KAFKA_UNREACHABLE, "Kafka failed: " + said, "look at the brokers' logs"));
    }

    /** For the failure of a client's call. */
    static RuntimeException toException(Exception failure) {
        return explain(failure)
                .<RuntimeException>map(Problem::toException)
                .orElseGet(() -> new IllegalStateException(failure));
    }

    /** Whether a commit failed because the brokers no longer hold that transaction open. It may have committed before. */
    static boolean isTransactionOver(Throwable failure) {
        return has(
                failure,
                ProducerFencedException.class,
                InvalidProducerEpochException.class,
                InvalidTxnStateException.class,
                InvalidPidMappingException.class,
                UnknownProducerIdException.class);
    }

    private static boolean has(Throwable failure, Class<?>... anyOf) {
        return Stream.of(anyOf).anyMatch(type -> Causes.find(failure, type).isPresent());
    }

    private static Optional<Problem> refused(String said, String fix) {
        return Optional.of(new Problem(ErrorCode.KAFKA_REFUSED, "Kafka refused: " + said, fix));
    }
}
