package dev.tailrace.connector.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import dev.tailrace.testbed.RocksDbs;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random use of a store and of bags, against plain collections, with far less memory than they need. */
final class StoreTest {
    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final AtomicLong clock = new AtomicLong(1_000);
    private AbstractKeyedStateBackend<Integer> backend;

    @TempDir
    private Path scratch;

    @BeforeEach
    void open(@TempDir File directory) throws Exception {
        backend = RocksDbs.open(directory, IntSerializer.INSTANCE);
    }

    @AfterEach
    void close() {
        backend.dispose();
    }

    @ParameterizedTest
    @ValueSource(longs = {50_000, 2_000_000, 100_000_000})
    void holdsWhatAMapHoldsThroughRestarts(long memory) {
        Map<Integer, byte[]> values = new HashMap<>();
        for (int start = 0; start < 4; start++) {
            Store store = store(memory, Duration.ZERO);
            for (int step = 0; step < 15_000; step++) {
                int number = random.nextInt(random.nextBoolean() ? 50 : 5_000);
                assertThat(Arrays.equals(store.get(key(number)), values.get(number)))
                        .as("-Dseed=%d", seed)
                        .isTrue();
                byte[] value = random.nextInt(4) == 0
                        ? null
                        : new byte[random.nextInt(random.nextInt(500) == 0 ? 20_000 : 60)];
                if (value != null) {
                    random.nextBytes(value);
                }
                assertThat(Arrays.equals(store.replace(key(number), value), values.put(number, value)))
                        .as("-Dseed=%d", seed)
                        .isTrue();
            }
            store.save();
        }
    }

    @Test
    void findsKeysWhoseHashesAreTheSameOnDisk() {
        Store store = store(100_000, Duration.ZERO);
        int count = 60_000;
        IntStream.range(0, 2 * count).forEach(step -> store.set(key(step % count), Ints.toByteArray(step)));

        assertThat(IntStream.range(0, count)
                        .map(number -> key(number).hashCode() & HashIndex.HASH_MASK)
                        .distinct()
                        .count())
                .isLessThan(count);
        assertThat(IntStream.range(0, count)
                        .filter(number -> Ints.fromByteArray(store.get(key(number))) != count + number))
                .isEmpty();
    }

    @Test
    void readingDoesNotMakeTheScratchFileGrow() {
        Store store = store(100_000, Duration.ZERO);
        IntStream.range(0, 30_000).forEach(number -> store.set(key(number), new byte[1]));
        IntStream.range(0, 60_000).forEach(step -> store.get(key(step % 30_000)));
        long before = store.scratchBytes();

        IntStream.range(0, 300_000).forEach(step -> store.get(key(step % 30_000)));
        assertThat(store.scratchBytes()).isLessThan(before * 3 / 2);
    }

    @Test
    void forgetsWhatHasNotBeenWrittenForItsTime() {
        Store store = store(1 << 20, Duration.ofSeconds(10));
        IntStream.range(0, 5_000).forEach(number -> store.set(key(number), new byte[100]));
        clock.addAndGet(10_000);
        assertThat(store.get(key(1))).isNotNull();
        store.set(key(2), new byte[1]);
        clock.incrementAndGet();
        assertThat(store.get(key(1))).isNull();

        IntStream.range(0, Shards.COUNT).forEach(checkpoint -> store.save());
        Store withoutExpiry = store(1 << 20, Duration.ZERO);
        assertThat(IntStream.range(0, 5_000).filter(number -> withoutExpiry.get(key(number)) != null))
                .containsExactly(2);
    }

    @Test
    void aBagHoldsWhatAListHoldsAndLeavesNothingBehind() {
        Store store = store(40_000, Duration.ZERO);
        List<String> rows = new ArrayList<>();
        Bag bag = new Bag(store, key(0), null);
        for (int step = 0; step < 30_000 || !rows.isEmpty(); step++) {
            if (step < 30_000 && (rows.isEmpty() || random.nextInt(3) > 0)) {
                rows.add("row " + random.nextInt(3_000));
                bag.add(Iterables.getLast(rows).getBytes(UTF_8));
            } else {
                assertThat(bag.remove(rows.remove(random.nextInt(rows.size())).getBytes(UTF_8)))
                        .isTrue();
            }
            if (random.nextInt(50) == 0) {
                Output saved = new Output(16, -1);
                bag.save(saved);
                bag = new Bag(store, key(0), new Input(saved.toBytes()));
            }
            if (random.nextInt(4_000) == 0) {
                Multiset<String> found = HashMultiset.create();
                bag.anyMatch((bytes, offset, length) -> !found.add(new String(bytes, offset, length, UTF_8)));
                assertThat(found.equals(HashMultiset.create(rows)))
                        .as("-Dseed=%d", seed)
                        .isTrue();
            }
            assertThat(bag.size()).isEqualTo(rows.size());
        }
        assertThat(IntStream.range(0, 100_000).filter(page -> store.get(key(0).child(page)) != null))
                .isEmpty();
    }

    private Store store(long memory, Duration timeToLive) {
        return new Store(backend, "test", new MemoryBudget(memory), scratch, timeToLive, clock::get);
    }

    /** In few shards, so that their logs are long. */
    private static StoreKey key(int number) {
        return StoreKey.of(new byte[] {(byte) (number % 3)}).child(Ints.toByteArray(number));
    }
}
