package dev.tailrace.connector.mysql.binlog;

import java.util.List;
import java.util.OptionalLong;

/** How far a replica's log is behind its source's. Nothing that it has yet to apply is in that log. */
final class ReplicaDelay {
    private static final long BETWEEN_QUESTIONS_MILLIS = 1000;
    private static final long BETWEEN_QUESTIONS_TO_A_SOURCE_MILLIS = 10_000;

    private final BinlogFiles files;
    private long delayMillis;
    private long knownUpTo;
    private long nextQuestion;
    private boolean stalled;
    private boolean wroteLast;

    /** All times are by the server's clock. */
    ReplicaDelay(BinlogFiles files, long startMillis) {
        this.files = files;
        this.knownUpTo = startMillis;
    }

    void passed(Transaction transaction) {
        wroteLast = transaction.originalMillis() == transaction.end().millis();
        delayMillis = Math.max(0, transaction.end().millis() - transaction.originalMillis());
        stalled = false;
        nextQuestion = delayMillis > 0 ? 0 : nextQuestion;
    }

    /** When the log has come this far. An idle log looks the same on a replica that has stopped, so the server is asked. */
    long millisAt(long loggedMillis, boolean idle) {
        if (idle && loggedMillis >= nextQuestion) {
            List<OptionalLong> channels = files.secondsBehindSources();
            // One that was promoted may keep a stopped channel, and then writes by itself.
            stalled = channels.stream().anyMatch(OptionalLong::isEmpty) && (!wroteLast || files.isReadOnly());
            delayMillis = 1000
                    * channels.stream()
                            .flatMapToLong(OptionalLong::stream)
                            .max()
                            .orElse(0);
            nextQuestion = loggedMillis
                    + (channels.isEmpty() ? BETWEEN_QUESTIONS_TO_A_SOURCE_MILLIS : BETWEEN_QUESTIONS_MILLIS);
        }
        if (!stalled || knownUpTo == 0) {
            knownUpTo = Math.max(0, loggedMillis - delayMillis);
        }
        return loggedMillis - knownUpTo;
    }
}
