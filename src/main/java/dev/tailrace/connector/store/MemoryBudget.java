package dev.tailrace.connector.store;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that all of a job's stores in one process may use. While it lasts, each takes what it needs. After that, those
 * that have more than an equal share give way.
 */
public final class MemoryBudget implements AutoCloseable {
    /** A batch of this size stays in the processor's cache, and is gone before the collector would copy it. */
    private static final long SMALL_BATCH = 512 << 10;

    private final long limit;
    private final AtomicInteger accounts = new AtomicInteger();
    private final AtomicLong used = new AtomicLong();
    private final AtomicLong usedByIndexes = new AtomicLong();

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    /** How much an operator gathers before it passes it on. Batches live briefly, and come on top of the limit. */
    long batchBytes() {
        return Math.min(SMALL_BATCH, largeBatchBytes());
    }

    /** For work that becomes less as its batch grows. Few operators have such, so each may count on an equal share. */
    long largeBatchBytes() {
        return limit / Math.max(4, accounts.get());
    }

    Account open() {
        accounts.incrementAndGet();
        return new Account();
    }

    /** Flink shares only what can be closed. */
    @Override
    public void close() {}

    /** One store's part. It belongs to one thread. */
    final class Account {
        private long own;
        private long ownIndexes;

        void add(long bytes) {
            own += bytes;
            used.addAndGet(bytes);
        }

        void addToIndexes(long bytes) {
            add(bytes);
            ownIndexes += bytes;
            usedByIndexes.addAndGet(bytes);
        }

        /** Blocks share what the indexes leave, so a store with a large index still keeps those that it writes to. */
        boolean isOverdrawn() {
            return used.get() > limit && own - ownIndexes > (limit - usedByIndexes.get()) / accounts.get();
        }

        /** An index saves far more work than as many bytes of blocks, so indexes may have most of the budget. */
        boolean hasRoomForIndex(long more) {
            long forIndexes = limit / 8 * 5;
            return usedByIndexes.get() + more <= forIndexes || ownIndexes + more <= forIndexes / accounts.get();
        }

        void close() {
            used.addAndGet(-own);
            usedByIndexes.addAndGet(-ownIndexes);
            accounts.decrementAndGet();
        }
    }
}
