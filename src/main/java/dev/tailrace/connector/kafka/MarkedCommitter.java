package dev.tailrace.connector.kafka;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The stock committer only logs a transaction that it could not commit, and goes on behind the gap. */
record MarkedCommitter(Committer<KafkaCommittable> stock, ProgressMarkers markers, OptionalLong restoredCheckpoint)
        implements Committer<Marked<KafkaCommittable>> {
    @Override
    public void commit(Collection<CommitRequest<Marked<KafkaCommittable>>> requests)
            throws IOException, InterruptedException {
        for (CommitRequest<Marked<KafkaCommittable>> request : requests) {
            Marked<KafkaCommittable> transaction = request.getCommittable();
            Attempt attempt = new Attempt(transaction.stock());
            stock.commit(List.of(attempt));
            if (attempt.failure != null) {
                settle(transaction, attempt.failure);
            }
        }
    }

    private void settle(Marked<KafkaCommittable> transaction, Throwable failure) {
        boolean restored = transaction.stock().getProducer().isEmpty();
        // A running job starts again, and then finds out here.
        if (!restored || !KafkaErrors.isTransactionOver(failure)) {
            throw new KafkaException("the transaction could not be committed", failure);
        }
        if (markers.isBeingRepaired()) {
            markers.abortSuccessor(transaction.stock());
        } else if (!markers.isCommitted(transaction.marker(), restoredCheckpoint)) {
            throw markers.lost();
        }
    }

    @Override
    public void close() throws Exception {
        stock.close();
    }

    private static final class Attempt implements CommitRequest<KafkaCommittable> {
        private final KafkaCommittable transaction;
        private @Nullable Throwable failure;

        Attempt(KafkaCommittable transaction) {
            this.transaction = transaction;
        }

        @Override
        public KafkaCommittable getCommittable() {
            return transaction;
        }

        @Override
        public int getNumberOfRetries() {
            return 0;
        }

        @Override
        public void signalFailedWithKnownReason(Throwable cause) {
            failure = cause;
        }

        @Override
        public void signalFailedWithUnknownReason(Throwable cause) {
            failure = cause;
        }

        /** Not later: the next transaction must not overtake this one. */
        @Override
        public void retryLater() {
            failure = new TimeoutException("the commit got no answer");
        }

        @Override
        public void updateAndRetryLater(KafkaCommittable updated) {
            retryLater();
        }

        @Override
        public void signalAlreadyCommitted() {}
    }
}
