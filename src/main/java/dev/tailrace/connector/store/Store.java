package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Output;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/** Values by key, in as much memory as the budget has and otherwise on disk. It belongs to one thread. */
public final class Store implements AutoCloseable {
    private final Backend backend;
    private final MemoryBudget budget;
    private final MemoryBudget.Account memory;
    private final BlockCache cache;
    private final long millisToLive;
    private final LongSupplier clock;
    private final @Nullable Shard[] shards = new Shard[Shards.COUNT];
    private final Output written = new Output(256, -1);
    private final LogRecord record = new LogRecord();
    private int nextToExpire;

    /** A record expires when it has not been written for the time to live, unless that is zero. */
    public Store(
            KeyedStateBackend<Integer> state,
            String name,
            MemoryBudget budget,
            Duration timeToLive,
            LongSupplier clock) {
        this.backend = new Backend(state, name, timeToLive);
        this.budget = budget;
        this.memory = budget.open();
        this.cache = new BlockCache(memory);
        this.millisToLive = timeToLive.toMillis();
        this.clock = clock;
    }

    public byte @Nullable [] get(StoreKey key) {
        return shardOf(key).get(key, now() - millisToLive);
    }

    /** Null removes the key. */
    public void set(StoreKey key, byte @Nullable [] value) {
        long now = now();
        written.reset();
        LogRecord.write(written, key, value, now);
        shardOf(key).write(key, record.at(written.getBuffer(), 0), now - millisToLive);
    }

    public boolean expires() {
        return millisToLive > 0;
    }

    public long batchBytes() {
        return budget.batchBytes();
    }

    public long largeBatchBytes() {
        return budget.largeBatchBytes();
    }

    /** Hands the backend everything that it lacks, before a checkpoint. */
    public void save() {
        // One shard each time is enough, since a read never returns what has expired.
        Shard due = shards[nextToExpire];
        nextToExpire = (nextToExpire + 1) % shards.length;
        if (due != null && expires()) {
            due.dropExpired(now() - millisToLive);
        }
        for (Shard shard : shards) {
            if (shard != null) {
                shard.save();
            }
        }
        cache.trim();
    }

    @Override
    public void close() {
        memory.close();
    }

    private long now() {
        return expires() ? clock.getAsLong() : LogRecord.NEVER;
    }

    private Shard shardOf(StoreKey key) {
        Shard shard = shards[key.shard()];
        if (shard == null) {
            shard = new Shard(key.shard(), backend, cache, memory);
            shards[key.shard()] = shard;
        }
        return shard;
    }
}
