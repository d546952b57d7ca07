package dev.tailrace.connector.kafka;

import java.util.Collection;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** Tells Flink while a reader is far behind, so that it takes checkpoints less often. Each one writes the totals anew. */
final class Backlog {
    private static final long LEAST_MESSAGES = 100_000;

    /** From a reader to its enumerator. */
    record Report(boolean behind) implements SourceEvent {}

    private final SourceReaderContext context;
    private final Collection<PositionedFetches.Reached> partitions;
    private boolean behind;

    Backlog(SourceReaderContext context, Collection<PositionedFetches.Reached> partitions) {
        this.context = context;
        this.partitions = partitions;
    }

    void review() {
        boolean now =
                partitions.stream().mapToLong(PositionedFetches.Reached::lag).sum() >= LEAST_MESSAGES;
        if (now != behind) {
            behind = now;
            context.sendSourceEventToCoordinator(new Report(now));
        }
    }

    /** The last results must not wait for a checkpoint that is far off. */
    void whenIdle() {
        if (behind) {
            review();
        }
    }
}
