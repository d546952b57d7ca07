package dev.tailrace.connector.store;

import com.esotericsoftware.kryo.io.Output;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/** Values by key, in as much memory as the budget has and otherwise on disk. It belongs to one thread. */
public final class Store implements AutoCloseable {
    private final Backend backend;
    private final MemoryBudget budget;
    private final MemoryBudget.Account memory;
    private final BlockCache cache;
    private final PageFile file;
    private final long millisToLive;
    private final LongSupplier clock;
    private final @Nullable Shard[] shards = new Shard[Shards.COUNT];
    private final Output written = new Output(256, -1);
    private final LogRecord record = new LogRecord();
    private int nextToExpire;

    @SuppressWarnings("unused") // The compiler would drop reads whose result goes nowhere.
    private long prefetched;

    /** A record expires when it has not been written for the time to live, unless that is zero. */
    public Store(
            KeyedStateBackend<Integer> state,
            String name,
            MemoryBudget budget,
            Path scratch,
            Duration timeToLive,
            LongSupplier clock) {
        this.backend = new Backend(state, name);
        this.file = new PageFile(scratch);
        this.budget = budget;
        this.memory = budget.open();
        this.cache = new BlockCache(memory);
        this.millisToLive = timeToLive.toMillis();
        this.clock = clock;
    }

    public byte @Nullable [] get(StoreKey key) {
        return shardOf(key).get(key, now() - millisToLive);
    }

    /** Brings what these keys' lookups will read into the processor's cache. Memory answers many reads at once if none waits for another. */
    public void prefetch(List<StoreKey> keys) {
        long read = 0;
        for (StoreKey key : keys) {
            read += shardOf(key).index().peekSlot(key.hashCode());
        }
        for (StoreKey key : keys) {
            read += shardOf(key).index().peekRecord(key.hashCode());
        }
        prefetched = read;
    }

    /** Null removes the key. */
    public void set(StoreKey key, byte @Nullable [] value) {
        long now = now();
        shardOf(key).write(key, recordOf(key, value, now), now - millisToLive);
    }

    /** The same, and returns the value that the key had. */
    public byte @Nullable [] replace(StoreKey key, byte @Nullable [] value) {
        long now = now();
        return shardOf(key).replace(key, recordOf(key, value, now), now - millisToLive);
    }

    /** Only before any other call. */
    public void discardSaved() {
        IntStream.range(0, Shards.COUNT).filter(backend::holds).forEach(shard -> Shard.discard(shard, backend));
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
        file.close();
    }

    private LogRecord recordOf(StoreKey key, byte @Nullable [] value, long now) {
        written.reset();
        LogRecord.write(written, key, value, now);
        return record.at(written.getBuffer(), 0);
    }

    long scratchBytes() {
        return file.bytes();
    }

    private long now() {
        return expires() ? clock.getAsLong() : LogRecord.NEVER;
    }

    private Shard shardOf(StoreKey key) {
        Shard shard = shards[key.shard()];
        if (shard == null) {
            shard = new Shard(key.shard(), backend, cache, file, memory);
            shards[key.shard()] = shard;
        }
        return shard;
    }
}
