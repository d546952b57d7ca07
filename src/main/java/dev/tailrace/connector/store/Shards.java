package dev.tailrace.connector.store;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** State is split into a fixed number of shards. To Flink each is one key, which it checkpoints and moves between tasks. */
public final class Shards {
    static final int BITS = 7;

    /** Flink's default number of key groups. */
    static final int COUNT = 1 << BITS;

    /** With that default each is in a key group of its own, so the tasks get equal shares. */
    private static final List<Integer> FLINK_KEYS = IntStream.range(0, COUNT)
            .mapToObj(shard -> IntStream.iterate(0, key -> key + 1)
                    .filter(key -> KeyGroupRangeAssignment.assignToKeyGroup(key, COUNT) == shard)
                    .findFirst()
                    .orElseThrow())
            .toList();

    private Shards() {}

    public static Integer flinkKey(StoreKey key) {
        return flinkKey(key.shard());
    }

    static Integer flinkKey(int shard) {
        return FLINK_KEYS.get(shard);
    }

    /** The index goes by the low bits. */
    static int of(int hash) {
        return hash >>> (Integer.SIZE - BITS);
    }
}
